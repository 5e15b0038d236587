package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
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
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NettyRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final MultiThreadIoEventLoopGroup netty = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

    static <T> Promise<T> fromNetty(Future<T> future) {
        return Promise.create(resolver -> {
            resolver.onCancel(() -> future.cancel(false));
            future.addListener(done -> resolver.complete(future.getNow(), future.cause()));
        });
    }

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
    void c3_cancellationCrossesBothWays() throws Exception {
        Promise<Void> work = test.call(() -> Promise.sleep(ofHours(1)));
        test.call(() -> fromNetty(toNetty(work, netty.next()))).cancel();
        Awaitility.await().until(() -> work.state() == Promise.State.CANCELLED);
    }
}
