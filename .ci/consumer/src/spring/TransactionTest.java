package checks;

import static dev.thenable.promise.Async.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.thenable.promise.Promise;
import dev.thenable.test.ThenableExtension;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.test.context.transaction.AfterTransaction;
import org.springframework.transaction.annotation.Transactional;

/** A user's test, whose rows Spring must roll back. */
@SpringJUnitConfig
@Transactional
@ExtendWith(ThenableExtension.class)
class TransactionTest {
    @Configuration
    static class Database {
        private final DataSource source = new DriverManagerDataSource("jdbc:h2:mem:orders;DB_CLOSE_DELAY=-1");

        @Bean
        JdbcTemplate jdbc() {
            var jdbc = new JdbcTemplate(source);
            jdbc.execute("create table orders (id int)");
            return jdbc;
        }

        @Bean
        DataSourceTransactionManager transactionManager() {
            return new DataSourceTransactionManager(source);
        }
    }

    @Autowired
    JdbcTemplate jdbc;

    @Test
    void writesBeforeAndAfterAnAwait() throws Exception {
        jdbc.update("insert into orders values (1)");
        jdbc.update("insert into orders values (?)", await(Promise.blocking(() -> 2)));
        assertEquals(2, rows());
    }

    @AfterTransaction
    void nothingWasCommitted() {
        assertEquals(0, rows());
    }

    private Integer rows() {
        return jdbc.queryForObject("select count(*) from orders", Integer.class);
    }
}
