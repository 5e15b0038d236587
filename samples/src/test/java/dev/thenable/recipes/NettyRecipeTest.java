package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static dev.thenable.samples.service.NettyFutures.fromNetty;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NettyRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final MultiThreadIoEventLoopGroup netty = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

    static <T> Future<T> toNetty(Promise<T> promise, EventExecutor executor) {
        io.netty.util.concurrent.Promise<T> future = executor.newPromise();
        Promise<Void> consumer = promise.thenAccept(future::trySuccess).catchAccept(future::tryFailure);
        return future.addListener(done -> consumer.cancel());
    }

    @AfterEach
    void stopNetty() throws InterruptedException {
        netty.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
    }

    @Test
    void aRequestHopsToTheLoopAndBackToItsChannel() throws Exception {
        Queue<Boolean> onTheRightLoop = new ConcurrentLinkedQueue<>();
        var handler = new SimpleChannelInboundHandler<ByteBuf>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
                int id = request.readByte();
                Promise<String> name = Promise.startOn(
                        test.loop(),
                        () -> Promise.sleep(ofMillis(1))
                                .tap(slept -> onTheRightLoop.add(test.loop().inLoop()))
                                .map(slept -> "user" + id));
                toNetty(name, context.executor()).addListener(done -> {
                    onTheRightLoop.add(context.executor().inEventLoop());
                    context.writeAndFlush(Unpooled.copiedBuffer((String) done.getNow(), UTF_8))
                            .addListener(ChannelFutureListener.CLOSE);
                });
            }
        };
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ChannelFuture binding = new ServerBootstrap()
                .group(netty)
                .channel(NioServerSocketChannel.class)
                .childHandler(handler)
                .bind(loopback, 0);
        Channel server = fromNetty(binding).map(bound -> binding.channel()).join();

        try (Socket client = new Socket(loopback, ((InetSocketAddress) server.localAddress()).getPort())) {
            client.setSoTimeout(20_000);
            client.getOutputStream().write(7);
            assertThat(client.getInputStream()).hasContent("user7");
        }
        assertThat(onTheRightLoop).containsExactly(true, true);
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        var error = new IOException("reset");
        assertThatThrownBy(() -> await(fromNetty(toNetty(Promise.reject(error), netty.next()))))
                .isSameAs(error);
    }

    @Test
    void aValueCrossesBothWaysAsItIs() {
        var value = new Object();
        assertThat(fromNetty(toNetty(Promise.resolve(value), netty.next())).join())
                .isSameAs(value);
    }

    @Test
    void c3_cancellingLeavesAFutureThatTheChannelShares() throws Exception {
        Channel channel = new NioSocketChannel();
        netty.register(channel).sync();
        Promise<?> impatient = test.call(() -> fromNetty(channel.closeFuture()));
        Promise<Boolean> openAtTheEnd =
                test.call(() -> fromNetty(channel.closeFuture()).map(closed -> channel.isOpen()));

        test.run(impatient::cancel);
        assertThat(channel.closeFuture().isDone()).isFalse();

        channel.close().sync();
        assertThat(openAtTheEnd.join()).isFalse();
    }

    @Test
    void l4_aSharedFutureDoesNotKeepACancelledPromise() throws Exception {
        Future<String> shared = netty.next().newPromise();
        WeakReference<Promise<String>> cancelled = test.call(() -> {
            Promise<String> promise = fromNetty(shared);
            promise.cancel();
            return new WeakReference<>(promise);
        });

        eventually().pollInterval(ofMillis(10)).until(() -> {
            System.gc();
            return cancelled.get() == null;
        });
        assertThat(shared.isDone()).isFalse();
    }

    @Test
    void c3_cancellationCrossesBothWaysForAFutureOfOnesOwn() throws Exception {
        Promise<Void> work = test.call(() -> Promise.sleep(ofHours(1)));
        test.call(() -> {
                    Future<Void> future = toNetty(work, netty.next());
                    return fromNetty(future).andFinally(() -> future.cancel(false));
                })
                .cancel();
        eventually().until(() -> work.state() == Promise.State.CANCELLED);
    }
}
