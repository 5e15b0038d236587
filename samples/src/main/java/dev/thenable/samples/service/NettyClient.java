package dev.thenable.samples.service;

import static dev.thenable.netty.NettyFutures.fromNetty;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.promise.Promise;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Calls one HTTP or HTTPS server, with a connection for each call. */
@SuppressWarnings("FutureReturnValueIgnored") // nothing waits for a channel to close
record NettyClient(URI server, @Nullable SslContext tls) {
    private static final int MAX_CONTENT_BYTES = 64 * 1024;

    /** Call it on the hosted loop of {@code caller}, whose thread the new connection shares. */
    Promise<Reply> get(Channel caller, String path, String requestId) {
        var reader = new Reader(caller.eventLoop().newPromise());
        ChannelFuture connecting = bootstrap(reader).group(caller.eventLoop()).connect();
        Channel channel = connecting.channel();
        return fromNetty(connecting)
                .then(connected -> fromNetty(channel.writeAndFlush(request(path, requestId))))
                .then(sent -> fromNetty(reader.reply))
                .andFinally(channel::close); // on a cancel or a timeout too
    }

    private Bootstrap bootstrap(Reader reader) {
        return new Bootstrap()
                .channel(NioSocketChannel.class)
                .remoteAddress(server.getHost(), server.getPort())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            channel.pipeline()
                                    .addLast(tls.newHandler(channel.alloc(), server.getHost(), server.getPort()));
                        }
                        channel.pipeline()
                                .addLast(new HttpClientCodec(), new HttpObjectAggregator(MAX_CONTENT_BYTES), reader);
                    }
                });
    }

    private HttpRequest request(String path, String requestId) {
        var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, path);
        request.headers().set(HttpHeaderNames.HOST, server.getAuthority()).set(Loopback.ID_HEADER, requestId);
        HttpUtil.setKeepAlive(request, false);
        return request;
    }

    private static final class Reader extends SimpleChannelInboundHandler<FullHttpResponse> {
        final io.netty.util.concurrent.Promise<Reply> reply;

        Reader(io.netty.util.concurrent.Promise<Reply> reply) {
            this.reply = reply;
        }

        /** Netty releases the content when this returns, so it is decoded here. */
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            if (response.decoderResult().isFailure()) {
                exceptionCaught(context, response.decoderResult().cause());
            } else {
                reply.trySuccess(
                        new Reply(response.status().code(), response.content().toString(UTF_8)));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (!reply.isDone()) {
                reply.tryFailure(new IOException("The server closed the connection without a reply"));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
            reply.tryFailure(new IOException("The server's reply could not be read", error));
        }
    }
}
