package dev.thenable.bench;

import static dev.thenable.bench.Row.PATIENCE_SECONDS;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * What surrounds a side of {@link NettyService}, on loopback. The service has one thread. The clients and the back end
 * share another, and exchange prepared bytes without parsing HTTP, so that the service is what limits the rate.
 */
@State(Scope.Benchmark)
@SuppressWarnings("FutureReturnValueIgnored") // a lost write shows as a missing reply
public abstract class NettyRig {
    static final int CONNECTIONS = 64;
    static final int REQUESTS_EACH = 50;

    // Every customer has four digits, so that all messages of a kind have one length.
    private static final int FIRST_CUSTOMER = 1000;
    private static final int HANGS = 9998;
    private static final int FAILS = 9999;
    private static final String REQUEST = "GET /%d HTTP/1.1\r\nhost: loopback\r\n\r\n";
    private static final String REPLY = "HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\n%d";
    private static final String FAILURE = "HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n";

    private final EventLoopGroup others = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    final EventLoopGroup serviceThread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

    private final List<Client> clients = new ArrayList<>();
    private final CompletableFuture<Channel> hungCall = new CompletableFuture<>();

    NettyRig() {}

    /** The last handler of one connection to the service. */
    abstract ChannelHandler newHandler(NettyPrices prices);

    void beforeShutdown() {}

    @Setup
    public void start() throws Exception {
        for (int i = 0; i < CONNECTIONS; i++) {
            clients.add(new Client(FIRST_CUSTOMER + i));
        }
        int requestLength = REQUEST.formatted(FIRST_CUSTOMER).length();
        var prices = new NettyPrices(
                serviceThread,
                listen(others, line -> line.addLast(new FixedLengthFrameDecoder(requestLength), new Backend())));
        InetSocketAddress service = listen(
                serviceThread,
                line -> line.addLast(new HttpServerCodec(), new HttpObjectAggregator(1024), newHandler(prices)));
        checkFailureAndDisconnect(service);
        for (Client client : clients) {
            new Bootstrap()
                    .group(others)
                    .channel(NioSocketChannel.class)
                    .handler(pipeline(
                            line -> line.addLast(new FixedLengthFrameDecoder(client.reply.readableBytes()), client)))
                    .connect(service)
                    .sync();
        }
    }

    /** A side must not be fast by leaving these out. */
    private void checkFailureAndDisconnect(InetSocketAddress service) throws Exception {
        Channel call;
        try (var client = new Socket(service.getAddress(), service.getPort())) {
            client.setSoTimeout(PATIENCE_SECONDS * 1000);
            client.getOutputStream().write(REQUEST.formatted(FAILS).getBytes(US_ASCII));
            String reply = new String(client.getInputStream().readNBytes(FAILURE.length()), US_ASCII);
            if (!reply.equals(FAILURE)) {
                throw new AssertionError("A failure of the back end gave " + reply);
            }
            client.getOutputStream().write(REQUEST.formatted(HANGS).getBytes(US_ASCII));
            call = hungCall.get(PATIENCE_SECONDS, SECONDS);
        }
        if (!call.closeFuture().await(PATIENCE_SECONDS, SECONDS)) {
            throw new AssertionError("A disconnect did not abort the call to the back end");
        }
    }

    /** Each connection sends its requests one after another. */
    final void load() throws Exception {
        CompletableFuture<?>[] rounds = others.submit(
                        () -> clients.stream().map(Client::begin).toArray(CompletableFuture<?>[]::new))
                .get();
        CompletableFuture.allOf(rounds).get(PATIENCE_SECONDS, SECONDS);
    }

    @TearDown
    public void stop() throws InterruptedException {
        beforeShutdown();
        serviceThread.shutdownGracefully(0, 5, SECONDS).sync();
        others.shutdownGracefully(0, 5, SECONDS).sync();
    }

    private static InetSocketAddress listen(EventLoopGroup thread, Consumer<ChannelPipeline> handlers)
            throws InterruptedException {
        return (InetSocketAddress) new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childHandler(pipeline(handlers))
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel()
                .localAddress();
    }

    static ChannelHandler pipeline(Consumer<ChannelPipeline> handlers) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                handlers.accept(channel.pipeline());
            }
        };
    }

    private static ByteBuf prepared(String text) {
        return Unpooled.unreleasableBuffer(Unpooled.directBuffer().writeBytes(text.getBytes(US_ASCII)));
    }

    /** A customer's price is its number, so the back end's reply and the service's are the same bytes. */
    private final class Backend extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
            int customer = Integer.parseInt(request.toString("GET /".length(), 4, US_ASCII));
            switch (customer) {
                case HANGS -> hungCall.complete(context.channel());
                case FAILS -> context.writeAndFlush(prepared(FAILURE));
                default ->
                    context.writeAndFlush(
                            clients.get(customer - FIRST_CUSTOMER).reply.duplicate(), context.voidPromise());
            }
        }
    }

    /** One keep-alive connection. For the clients' thread only. */
    @SuppressWarnings("NullAway.Init") // the context is set on connecting
    private static final class Client extends SimpleChannelInboundHandler<ByteBuf> {
        private final ByteBuf request;
        private final ByteBuf reply;
        private ChannelHandlerContext connection;
        private CompletableFuture<Boolean> round = new CompletableFuture<>();
        private int left;

        Client(int customer) {
            request = prepared(REQUEST.formatted(customer));
            reply = prepared(REPLY.formatted(customer));
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            connection = context;
        }

        CompletableFuture<Boolean> begin() {
            round = new CompletableFuture<>();
            left = REQUESTS_EACH;
            connection.writeAndFlush(request.duplicate(), connection.voidPromise());
            return round;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf received) {
            if (!received.equals(reply)) {
                round.completeExceptionally(new AssertionError("A wrong reply: " + received.toString(US_ASCII)));
            } else if (--left == 0) {
                round.complete(true);
            } else {
                context.writeAndFlush(request.duplicate(), context.voidPromise());
            }
        }
    }
}
