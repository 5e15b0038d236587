package dev.thenable.samples.service;

import static dev.thenable.netty.NettyFutures.fromNetty;
import static dev.thenable.netty.NettyLoops.loopOf;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.EventExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** An HTTP or HTTPS server on a free loopback port. Each request is answered on its channel's own thread. */
@Threadless
@SuppressWarnings("FutureReturnValueIgnored") // nothing waits for a channel to close
final class NettyServer implements Service {
    static final int MAX_PIPELINED = 16;
    private static final int MAX_CONTENT_BYTES = 64 * 1024;

    interface Handler {
        /** Called on the channel's hosted loop. The promise is cancelled if the client disconnects. */
        Promise<Reply> answer(Channel channel, HttpRequest request);
    }

    private final EventLoopGroup group;
    private final Handler handler;
    private final URI uri;
    private volatile boolean closing;

    NettyServer(int threads, @Nullable SslContext tls, Handler handler) {
        this.group = new MultiThreadIoEventLoopGroup(threads, NioIoHandler.newFactory());
        this.handler = handler;
        Channel listener = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                        }
                        channel.pipeline().addLast(new HttpServerCodec(), new HttpServerKeepAliveHandler());
                        channel.pipeline().addLast(new HttpObjectAggregator(MAX_CONTENT_BYTES), new Connection());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        String address = NetUtil.toSocketAddressString((InetSocketAddress) listener.localAddress());
        this.uri = URI.create((tls == null ? "http://" : "https://") + address);
    }

    /** Netty's callbacks and the body share these fields with no lock, as they share the thread. */
    private final class Connection extends SimpleChannelInboundHandler<HttpRequest> {
        /** A client may send several requests ahead, and must get the replies in the same order. */
        private final Queue<HttpRequest> unanswered = new ArrayDeque<>();

        private Promise<?> answering = Promise.resolve();

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
            Channel channel = context.channel();
            if (request.decoderResult().isFailure() || unanswered.size() == MAX_PIPELINED) {
                channel.close();
            } else if (!closing) {
                accept(channel, request);
            } else if (unanswered.isEmpty()) {
                channel.writeAndFlush(response(Reply.CLOSING)).addListener(ChannelFutureListener.CLOSE);
            }
        }

        /** The queue keeps the replies to pipelined requests in order. */
        private void accept(Channel channel, HttpRequest request) {
            unanswered.add(request);
            if (unanswered.size() > 1) {
                return; // the running body will come to it
            }
            answering = async(loopOf(channel), () -> {
                for (; !unanswered.isEmpty() && channel.isActive(); unanswered.remove()) {
                    Reply reply = await(answer(channel, unanswered.element()));
                    Promise<?> written = fromNetty(channel.writeAndFlush(response(reply)));
                    // A client that leaves both cancels this body and fails the write. The shield lets the catch
                    // take that failure, which would otherwise be reported.
                    await(written.catchAccept(clientIsGone -> channel.close()).shield());
                }
            });
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            answering.cancel();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable resetOrBadHandshake) {
            context.close();
        }
    }

    /** Whether the handler throws or rejects, the client gets a reply. */
    private Promise<Reply> answer(Channel channel, HttpRequest request) {
        return Promise.resolve(request)
                .then(each -> handler.answer(channel, each))
                .catchError(Reply::failure);
    }

    private static FullHttpResponse response(Reply reply) {
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(reply.status()),
                Unpooled.wrappedBuffer(reply.body().getBytes(UTF_8)));
        HttpUtil.setContentLength(response, response.content().readableBytes());
        return response;
    }

    @Override
    public URI uri() {
        return uri;
    }

    @Override
    public boolean drain(Duration grace) {
        closing = true;
        long deadline = System.nanoTime() + grace.toNanos();
        boolean finished = true;
        for (EventExecutor executor : group) {
            // A channel handler that found the intake still open has started its body by the time this returns.
            executor.submit(() -> {}).syncUninterruptibly();
            finished &= loopOf(executor).closeGracefully(Duration.ofNanos(deadline - System.nanoTime()));
        }
        return finished;
    }

    @Override
    public void close() {
        closing = true;
        group.forEach(executor -> loopOf(executor).close()); // waits for the bodies' cleanup
        group.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
    }
}
