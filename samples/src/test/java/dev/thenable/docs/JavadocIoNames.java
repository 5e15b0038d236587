package dev.thenable.docs;

import dev.thenable.io.AsyncReader;
import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Flow;

/** The reader's own variables and methods in the Javadoc of loops, streams and I/O. Compiled against, never run. */
abstract class JavadocIoNames extends Example {
    interface Job {}

    interface Label {
        void setText(String text);
    }

    interface State {
        byte[] toBytes();
    }

    EventLoop loop;
    AsyncLocal<String> requestId;
    long accountId;
    Label label;

    List<String> urls;
    Flow.Publisher<String> publisher;
    AsyncStream<String> lines;
    AsyncStream<String> events;
    AsyncStream<String> keystrokes;
    Job job;
    AsyncQueue<Job> jobs;
    AsyncQueue<Job> urgent;
    AsyncQueue<Job> routine;

    Path path;
    Path draft;
    Path published;
    Path settings;
    Path stateFile;
    Path log;
    Path sources;
    List<Path> files;
    State state;
    ByteBuffer header;

    InputStream in;
    AsyncReader reader;
    AsyncServerSocket server;
    AsyncSocket socket;
    AsyncSocket subscriber;

    abstract Promise<Void> deposit(long account, int amount);

    abstract Promise<String> download(String url);

    abstract Promise<Void> search(String query);

    abstract Promise<Void> insert(List<String> rows);

    abstract Promise<Void> run(Job next);

    abstract void rebuild(Path source);

    abstract void rebuildAll();
}
