package dev.thenable.recipes;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncSemaphore;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedFunction1;
import io.vavr.control.Try;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class JdbcRecipeTest {
    private static final int POOL_SIZE = 4;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    private final HikariDataSource pool = new HikariDataSource();
    private final AsyncSemaphore connections = AsyncSemaphore.create(POOL_SIZE);

    <T> Promise<T> transaction(CheckedFunction1<Connection, T> work) {
        return connections.withPermit(() -> Promise.using(
                Promise.blocking(() -> pool.getConnection()),
                connection -> Promise.blocking(() -> commitOrRollBack(connection, work)),
                connection -> Promise.blocking(connection::close)));
    }

    static <T> T commitOrRollBack(Connection connection, CheckedFunction1<Connection, T> work) throws SQLException {
        connection.setAutoCommit(false);
        try {
            T result = work.unchecked().apply(connection);
            if (!Async.isCancelled()) {
                connection.commit();
            }
            return result;
        } finally {
            connection.rollback(); // does nothing after a commit
        }
    }

    @BeforeEach
    void open() throws SQLException {
        // Without a write delay each commit writes on its own thread, where an interrupt would close the file.
        pool.setJdbcUrl("jdbc:h2:file:" + dir.resolve("ledger") + ";WRITE_DELAY=0");
        pool.setMaximumPoolSize(POOL_SIZE);
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table ledger(transfer int, amount int)");
        }
    }

    @AfterEach
    void close() {
        pool.close();
    }

    private static int book(Connection connection, int transfer, int amount) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("insert into ledger values(?, ?)")) {
            insert.setInt(1, transfer);
            insert.setInt(2, amount);
            return insert.executeUpdate();
        }
    }

    /** Waits for all cleanup, checks that every connection is back, and counts each transfer's rows. */
    private Map<Integer, Integer> rowsAtTheEnd() throws SQLException {
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        Map<Integer, Integer> counts = new HashMap<>();
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("select transfer from ledger")) {
            while (rows.next()) {
                counts.merge(rows.getInt(1), 1, Integer::sum);
            }
        }
        return counts;
    }

    /** One in ten has all the time it needs, and one in ten cannot finish in time. The rest race their limit. */
    private Promise<Integer> transfer(int id, Duration limit) {
        return transaction(connection -> {
                    book(connection, id, -5);
                    if (id % 10 == 1) {
                        eventually().until(Async::isCancelled);
                    }
                    book(connection, id, 5);
                    return id;
                })
                .timeout(id % 10 == 0 ? ofMinutes(1) : limit);
    }

    @Test
    void c3_aThousandTransactionsUnderRandomTimeoutsAreEachWholeOrAbsent() throws Exception {
        var random = new Random(1);
        List<Integer> ids = IntStream.range(0, 1_000).boxed().toList();
        List<Integer> answered = test.call(() -> Promise.mapConcurrent(
                        ids,
                        POOL_SIZE + 1,
                        id -> transfer(id, ofNanos(random.nextLong(20_000L << random.nextInt(11))))
                                .catchError(TimeoutException.class, late -> -1)))
                .join();
        Map<Integer, Integer> rows = rowsAtTheEnd();
        assertThat(rows.values()).containsOnly(2);
        assertThat(rows.keySet())
                .containsAll(answered.stream().filter(id -> id >= 0).toList())
                .noneMatch(id -> id % 10 == 1);
    }

    @Test
    void c3_aCancelHalfWayInterruptsNothingAndRollsBack() throws Exception {
        var halfWay = new CountDownLatch(1);
        var goOn = new CountDownLatch(1);
        var finished = new AtomicBoolean();
        Promise<Boolean> transfer = test.call(() -> transaction(connection -> {
            book(connection, 1, -5);
            halfWay.countDown();
            goOn.await();
            book(connection, 1, 5);
            return finished.getAndSet(!Thread.currentThread().isInterrupted());
        }));
        halfWay.await();
        test.run(transfer::cancel);
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isOne();
        goOn.countDown();
        assertThat(rowsAtTheEnd()).isEmpty();
        assertThat(finished).isTrue();
    }

    @Test
    void e1_aFailureRollsBackAndRejects() throws Exception {
        var error = new SQLException("overdrawn");
        Promise<Try<Object>> transfer = test.call(() -> transaction(connection -> {
                    book(connection, 1, -5);
                    throw error;
                })
                .settled());
        assertThat(transfer.join().getCause()).isSameAs(error);
        assertThat(rowsAtTheEnd()).isEmpty();
    }
}
