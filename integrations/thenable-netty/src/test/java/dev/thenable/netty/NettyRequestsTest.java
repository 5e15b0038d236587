package dev.thenable.netty;

import static dev.thenable.netty.NettyFutures.fromNetty;
import static dev.thenable.netty.NettyLoops.loopOf;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.local.LocalServerChannel;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Whole servers, on Netty's transport within one process. */
@Threadless
@SuppressWarnings("FutureReturnValueIgnored") // the replies show that the writes were made
class NettyRequestsTest {
    private static final int REQUESTS = 1_000;
    private static final AsyncLocal<Integer> REQUEST_ID = AsyncLocal.create();

    private enum Fate {
        ANSWER,
        FAILURE,
        TIMEOUT,
        DISCONNECT
    }

    private record Request(int id, Fate fate, boolean threadless, int pauseMillis) {
        String expected() {
            return switch (fate) {
                case ANSWER -> "answer " + id;
                case FAILURE -> "IOException";
                case TIMEOUT -> "TimeoutException";
                case DISCONNECT -> "begun";
            };
        }
    }

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(2, LocalIoHandler.newFactory());
    private final Queue<Object> faults = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unwound = new AtomicInteger();

    @AfterEach
    void stop() {
        group.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
    }

    static class Greeter extends SimpleChannelInboundHandler<Integer> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Integer id) {
            async(loopOf(context.channel()), () -> {
                String name = await(loadName(id));
                await(fromNetty(context.writeAndFlush("Hello " + name)));
            });
        }
    }

    private static Promise<String> loadName(int id) {
        return Promise.sleep(ofMillis(1)).map(slept -> "user" + id);
    }

    @Test
    void aHandlerAwaitsAndReplies() {
        assertThat(ask(serve(Greeter::new), 7).join()).isEqualTo("Hello user7");
    }

    @Test
    void interleavedRequestsKeepTheirContextAndLeaveNothing() {
        group.forEach(executor -> loopOf(executor).setErrorHandler(faults::add));
        SocketAddress server = serve(Answering::new);
        var random = new Random(27);
        List<Request> requests = IntStream.range(0, REQUESTS)
                .mapToObj(id ->
                        new Request(id, Fate.values()[random.nextInt(4)], random.nextBoolean(), random.nextInt(4)))
                .toList();

        List<String> replies = Promise.mapConcurrent(requests, 100, request -> ask(server, request))
                .join();

        assertThat(replies).isEqualTo(requests.stream().map(Request::expected).toList());
        eventually().until(() -> unwound.get() == REQUESTS);
        group.forEach(executor ->
                assertThat(loopOf(executor).closeGracefully(ofSeconds(30))).isTrue());
        assertThat(faults)
                .filteredOn(fault -> !(fault instanceof LoopStalledException))
                .isEmpty();
    }

    private class Answering extends SimpleChannelInboundHandler<Request> {
        private Promise<?> work = Promise.resolve();

        @Override
        protected void channelRead0(ChannelHandlerContext context, Request request) {
            Channel channel = context.channel();
            work = REQUEST_ID.callWith(
                    request.id(),
                    () -> answer(channel, request)
                            .catchError(error -> error.getClass().getSimpleName())
                            .thenAccept(channel::writeAndFlush));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            work.cancel();
        }
    }

    private Promise<String> answer(Channel channel, Request request) {
        Runnable finish = () -> {
            check(request, channel.eventLoop().inEventLoop() == request.threadless());
            unwound.incrementAndGet();
        };
        if (!request.threadless()) {
            return WithThread.awaitThenFinish(loopOf(channel), () -> steps(channel, request), finish);
        }
        return async(loopOf(channel), () -> {
            try {
                return await(steps(channel, request));
            } finally {
                finish.run();
            }
        });
    }

    private Promise<String> steps(Channel channel, Request request) {
        return Promise.sleep(ofMillis(request.pauseMillis()))
                .then(slept -> Promise.blocking(
                        () -> check(request, !channel.eventLoop().inEventLoop())))
                .then(checked -> fromNetty(group.submit(() -> "from any executor")))
                .tap(value -> check(request, channel.eventLoop().inEventLoop()))
                .then(value -> switch (request.fate()) {
                    case ANSWER -> Promise.resolve("answer " + REQUEST_ID.get());
                    case FAILURE -> fromNetty(channel.eventLoop().<String>newFailedFuture(new IOException()));
                    case TIMEOUT ->
                        fromNetty(channel.eventLoop().<String>newPromise()).timeout(ofMillis(1));
                    case DISCONNECT ->
                        fromNetty(channel.writeAndFlush("begun"))
                                .then(written -> Promise.sleep(ofHours(1)))
                                .map(slept -> "too late");
                });
    }

    private void check(Request request, boolean onTheRightThread) {
        if (!onTheRightThread || !Objects.equals(REQUEST_ID.get(), request.id())) {
            faults.add(request + " ran as " + REQUEST_ID.get() + " on " + Thread.currentThread());
        }
    }

    private SocketAddress serve(Supplier<ChannelHandler> handler) {
        return new ServerBootstrap()
                .group(group)
                .channel(LocalServerChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(handler.get());
                    }
                })
                .bind(LocalAddress.ANY)
                .syncUninterruptibly()
                .channel()
                .localAddress();
    }

    /** The client leaves at the first reply. */
    private Promise<String> ask(SocketAddress server, Object request) {
        Resolver<String> reply = Promise.resolver();
        var connecting = new Bootstrap()
                .group(group)
                .channel(LocalChannel.class)
                .handler(new SimpleChannelInboundHandler<String>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext context, String text) {
                        reply.resolve(text);
                    }
                })
                .connect(server);
        return fromNetty(connecting)
                .then(connected -> fromNetty(connecting.channel().writeAndFlush(request)))
                .then(sent -> reply.promise())
                .andFinally(connecting.channel()::close);
    }
}
