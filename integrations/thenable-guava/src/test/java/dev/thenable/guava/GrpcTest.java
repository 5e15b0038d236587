package dev.thenable.guava;

import static dev.thenable.guava.GuavaFuturesTest.eventually;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrpcTest {
    static final AsyncLocal<String> CALLER = AsyncLocal.create();

    private enum Ending {
        VALUE,
        FAILURE,
        TIMEOUT,
        DISCONNECT
    }

    private record Request(String name, boolean threadless, Ending ending, int millis) {}

    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private Server server;
    private ManagedChannel channel;
    private GreeterStub stub;

    @BeforeEach
    void start() throws IOException {
        String address = InProcessServerBuilder.generateName();
        server = InProcessServerBuilder.forName(address)
                .executor(pool)
                .addService(ServerServiceDefinition.builder("Greeter")
                        .addMethod(GreeterStub.GREET, ServerCalls.asyncUnaryCall(this::answer))
                        .build())
                .build()
                .start();
        channel = InProcessChannelBuilder.forName(address).executor(pool).build();
        stub = new GreeterStub(channel, CallOptions.DEFAULT);
    }

    /** A channel or a server that still has a call does not terminate. */
    @AfterEach
    void noCallIsLeft() throws InterruptedException {
        try {
            assertThat(channel.shutdown().awaitTermination(20, TimeUnit.SECONDS))
                    .isTrue();
            assertThat(server.shutdown().awaitTermination(20, TimeUnit.SECONDS)).isTrue();
            eventually(unanswered::isEmpty);
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
            pool.shutdown();
        }
    }

    private void answer(String name, StreamObserver<String> reply) {
        if (name.startsWith("FAILURE")) {
            reply.onError(Status.NOT_FOUND.withDescription(name).asException());
        } else if (name.startsWith("TIMEOUT") || name.startsWith("DISCONNECT")) {
            unanswered.add(name);
            ((ServerCallStreamObserver<String>) reply).setOnCancelHandler(() -> unanswered.remove(name));
        } else {
            reply.onNext("Hello " + name);
            reply.onCompleted();
        }
    }

    Promise<String> greet(String name) {
        return GuavaFutures.start(() -> stub.greet(name)).timeout(ofSeconds(30)); // a timeout ends the gRPC call
    }

    @Test
    void aReplyAndAStatusArrive() {
        assertThat(greet("Ada").join()).isEqualTo("Hello Ada");
        assertThatThrownBy(() -> greet("FAILURE").join())
                .isInstanceOfSatisfying(
                        StatusRuntimeException.class,
                        error -> assertThat(error.getStatus().getCode()).isEqualTo(Status.Code.NOT_FOUND));
    }

    @Test
    void c2_theServerSeesATimeoutAsACancellation() {
        Promise<String> greeting = greet("TIMEOUT");
        eventually(() -> unanswered.contains("TIMEOUT"));
        assertThat(greeting.timeout(ofMillis(1)).settled().join().getCause()).isInstanceOf(TimeoutException.class);
        eventually(unanswered::isEmpty);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThousandInterleavedCallsKeepTheirContextAndLeaveNothing(boolean hosted) {
        Random random = new Random(1);
        List<Request> requests = IntStream.range(0, 1_000)
                .mapToObj(i -> {
                    Ending ending = Ending.values()[random.nextInt(4)];
                    return new Request(ending + " " + i, random.nextBoolean(), ending, 1 + random.nextInt(3));
                })
                .toList();
        Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
        try (EventLoop loop = (hosted ? EventLoop.builder().host(pool) : EventLoop.builder()).build()) {
            loop.setErrorHandler(reports::add);
            List<String> outcomes = Promise.startOn(
                            loop,
                            () -> Promise.mapConcurrent(
                                    requests, 50, request -> CALLER.callWith(request.name, () -> call(request))))
                    .join();

            assertThat(loop.closeGracefully(ofSeconds(20))).isTrue();
            assertThat(outcomes)
                    .isEqualTo(requests.stream().map(GrpcTest::expectedOutcome).toList());
        }
        assertThat(reports).isEmpty();
    }

    private Promise<String> call(Request request) {
        Promise<String> work = request.threadless
                ? ThreadlessCaller.greet(stub, request.name)
                : async(() -> await(GuavaFutures.start(() -> stub.greet(request.name))) + " for " + CALLER.get());
        if (request.ending == Ending.DISCONNECT) {
            var exported = GuavaFutures.toListenableFuture(work);
            return Promise.sleep(ofMillis(request.millis))
                    .map(slept -> exported.cancel(false) ? work.state().toString() : "not cancelled");
        }
        return (request.ending == Ending.TIMEOUT ? work.timeout(ofMillis(request.millis)) : work)
                .catchError(StatusRuntimeException.class, error -> error.getMessage() + " for " + CALLER.get())
                .catchError(error -> error.getClass().getSimpleName());
    }

    private static String expectedOutcome(Request request) {
        return switch (request.ending) {
            case VALUE -> "Hello " + request.name + " for " + request.name;
            case FAILURE -> "NOT_FOUND: " + request.name + " for " + request.name;
            case TIMEOUT -> "TimeoutException";
            case DISCONNECT -> "CANCELLED";
        };
    }
}
