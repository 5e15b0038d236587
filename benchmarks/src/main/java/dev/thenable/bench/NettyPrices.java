package dev.thenable.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The client with which each side of {@link NettyService} calls the back end. For the service's thread only. */
@SuppressWarnings("FutureReturnValueIgnored") // a failure closes the channel, which tells the listener
final class NettyPrices {
    interface Listener {
        void done(@Nullable String price, @Nullable IOException failure);
    }

    private final Deque<Connection> idle = new ArrayDeque<>();
    private final Bootstrap bootstrap;

    NettyPrices(EventLoopGroup thread, SocketAddress backend) {
        bootstrap =
                new Bootstrap().group(thread).channel(NioSocketChannel.class).remoteAddress(backend);
    }

    Call get(String path, Listener listener) {
        Connection connection = idle.isEmpty() ? new Connection() : idle.pop();
        Call call = new Call(connection, listener);
        connection.call = call;
        if (connection.connecting.isSuccess()) {
            connection.send(path);
        } else {
            connection.connecting.addListener(connected -> connection.send(path));
        }
        return call;
    }

    static final class Call {
        private final Connection connection;
        private final Listener listener;

        private Call(Connection connection, Listener listener) {
            this.connection = connection;
            this.listener = listener;
        }

        /** Closes the connection and tells the listener nothing. Does nothing once the call has ended. */
        void abort() {
            if (connection.call == this) {
                connection.call = null;
                connection.connecting.channel().close();
            }
        }
    }

    private final class Connection extends SimpleChannelInboundHandler<FullHttpResponse> {
        final ChannelFuture connecting = bootstrap
                .clone()
                .handler(NettyRig.pipeline(
                        line -> line.addLast(new HttpClientCodec(), new HttpObjectAggregator(1024), this)))
                .connect();

        @Nullable
        Call call;

        void send(String path) {
            var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, path);
            request.headers().set(HttpHeaderNames.HOST, "loopback");
            Channel channel = connecting.channel();
            channel.writeAndFlush(request, channel.voidPromise());
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            idle.push(this);
            if (response.status().equals(HttpResponseStatus.OK)) {
                end(response.content().toString(US_ASCII), null);
            } else {
                end(null, new IOException("The back end answered " + response.status()));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
            context.close();
        }

        @Override
        public void channelUnregistered(ChannelHandlerContext context) {
            idle.remove(this);
            end(null, new IOException("The connection to the back end closed"));
        }

        private void end(@Nullable String price, @Nullable IOException failure) {
            Call ended = call;
            call = null;
            if (ended != null) {
                ended.listener.done(price, failure);
            }
        }
    }
}
