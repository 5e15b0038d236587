package dev.thenable.docs;

import dev.thenable.compute.Problem;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import javax.sql.DataSource;

/** The reader's own variables and methods in the Javadoc of promises and computing. Compiled against, never run. */
abstract class JavadocNames extends Example {
    String url;
    List<String> urls;
    List<User> users;
    double[] samples;
    EventLoop loop;
    AsyncQueue<String> queue;
    Problem<Long> problem;
    Executor cluster;
    ScheduledExecutorService scheduler;
    DataSource pool;
    HttpClient client;
    HttpRequest request;
    AsynchronousSocketChannel channel;
    ByteBuffer buffer;

    abstract Promise<String> fetch(String address);

    abstract int transfer(Connection connection) throws SQLException;

    static String render(User user, List<String> orders) {
        return user.name() + ": " + orders;
    }

    static Promise<Void> serve() {
        return Promise.resolve();
    }

    static Promise<Void> saveState() {
        return Promise.resolve();
    }
}
