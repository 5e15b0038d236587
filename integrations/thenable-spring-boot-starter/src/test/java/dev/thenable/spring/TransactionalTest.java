package dev.thenable.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.ReactiveTransaction;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

class TransactionalTest {
    private static final DataSource DATABASE = new DriverManagerDataSource("jdbc:h2:mem:orders;DB_CLOSE_DELAY=-1");

    @ImportAutoConfiguration(ThenableAutoConfiguration.class)
    @EnableTransactionManagement
    static class Application {
        @Bean
        @Primary
        PlatformTransactionManager jdbc() {
            return new JdbcTransactionManager(DATABASE);
        }

        @Bean
        ReactiveTransactionManager reactive() {
            return new ReactiveTransactionManager() {
                @Override
                public Mono<ReactiveTransaction> getReactiveTransaction(TransactionDefinition definition) {
                    return Mono.empty();
                }

                @Override
                public Mono<Void> commit(ReactiveTransaction transaction) {
                    return Mono.empty();
                }

                @Override
                public Mono<Void> rollback(ReactiveTransaction transaction) {
                    return Mono.empty();
                }
            };
        }
    }

    static class OnMethod {
        @Transactional
        public Promise<Void> place() {
            return Promise.resolve();
        }
    }

    @Transactional("jdbc")
    static class OnClass {
        Promise<Void> place() {
            return Promise.resolve();
        }
    }

    interface Orders {
        @Transactional
        Promise<Void> place();
    }

    static class OnInterface implements Orders {
        @Override
        public Promise<Void> place() {
            return Promise.resolve();
        }
    }

    @Lazy
    static class NotYetMade extends OnMethod {}

    @ParameterizedTest
    @ValueSource(classes = {OnMethod.class, OnClass.class, OnInterface.class, NotYetMade.class})
    void startUpNamesTheMethodAndTheFix(Class<?> service) {
        assertThatThrownBy(() -> Boot.application("none", Application.class, service)
                        .run()
                        .close())
                .hasMessageContainingAll(service.getName() + ".place", "Promise.blocking");
    }

    @Transactional
    static class Fixed {
        public void place(int id) {
            new JdbcTemplate(DATABASE).update("insert into orders values (?)", id);
            if (id < 0) {
                throw new IllegalArgumentException("no such order");
            }
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public Promise<Void> outsideAnyTransaction() {
            return helper();
        }

        @Transactional("reactive")
        public Promise<Void> notBoundToAThread() {
            return helper();
        }

        private Promise<Void> helper() {
            return Promise.resolve();
        }
    }

    @Test
    void theAdvisedFixStartsCommitsAndRollsBack() {
        var jdbc = new JdbcTemplate(DATABASE);
        jdbc.execute("create table orders (id int)");
        try (var context =
                Boot.application("none", Application.class, Fixed.class).run()) {
            Fixed orders = context.getBean(Fixed.class);
            Promise.blocking(() -> orders.place(1)).join();
            assertThatThrownBy(Promise.blocking(() -> orders.place(-1))::join).hasMessage("no such order");
        }
        assertThat(jdbc.queryForList("select id from orders", Integer.class)).containsExactly(1);
    }
}
