package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_GATEWAY;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * An HTTP service on one Netty thread, written three ways. A request asks a back end for a price and answers with it,
 * or with 502. If the client disconnects, the call is aborted. An operation is one request, whose reply is checked.
 * The sides share all but their handlers; see {@link NettyRig}.
 */
@Threadless
@OperationsPerInvocation(NettyRig.CONNECTIONS * NettyRig.REQUESTS_EACH)
public class NettyService extends Row {
    @Benchmark
    public void thenable(BodySide side) throws Exception {
        side.load();
    }

    @Benchmark
    public void listeners(ListenerSide side) throws Exception {
        side.load();
    }

    @Benchmark
    public void completableFuture(FutureSide side) throws Exception {
        side.load();
    }

    /** A threadless body for each request, on a loop that the channel's thread hosts. */
    public static class BodySide extends NettyRig {
        private final EventLoop loop = EventLoop.builder().host(serviceThread).build();

        @Override
        ChannelHandler newHandler(NettyPrices prices) {
            return new SimpleChannelInboundHandler<HttpRequest>() {
                private Promise<?> answering = Promise.resolve();

                @Override
                protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                    answering = async(loop, () -> {
                        try {
                            reply(context, OK, await(price(request.uri())));
                        } catch (IOException failure) {
                            reply(context, BAD_GATEWAY, "");
                        }
                    });
                }

                private Promise<String> price(String path) {
                    return Promise.create(resolver -> resolver.onCancel(prices.get(path, resolver::complete)::abort));
                }

                @Override
                public void channelInactive(ChannelHandlerContext context) {
                    answering.cancel();
                }
            };
        }

        @Override
        void beforeShutdown() {
            loop.close();
        }
    }

    /** A bare callback, with no future of any kind. */
    public static class ListenerSide extends NettyRig {
        @Override
        ChannelHandler newHandler(NettyPrices prices) {
            return new SimpleChannelInboundHandler<HttpRequest>() {
                private NettyPrices.@Nullable Call call;

                @Override
                protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                    call = prices.get(request.uri(), (price, failure) -> replyWith(context, price));
                }

                @Override
                public void channelInactive(ChannelHandlerContext context) {
                    if (call != null) {
                        call.abort();
                    }
                }
            };
        }
    }

    /** Dependents run inline. Cancelling does not travel up a chain, so the handler keeps the first future. */
    public static class FutureSide extends NettyRig {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // the ends of chains
        ChannelHandler newHandler(NettyPrices prices) {
            return new SimpleChannelInboundHandler<HttpRequest>() {
                private CompletableFuture<String> asking = CompletableFuture.completedFuture("");

                @Override
                protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                    CompletableFuture<String> future = price(request.uri());
                    asking = future;
                    future.whenComplete((price, failure) -> {
                        if (!future.isCancelled()) {
                            replyWith(context, price);
                        }
                    });
                }

                private CompletableFuture<String> price(String path) {
                    var future = new CompletableFuture<String>();
                    NettyPrices.Call call = prices.get(path, (price, failure) -> {
                        if (failure == null) {
                            future.complete(price);
                        } else {
                            future.completeExceptionally(failure);
                        }
                    });
                    future.whenComplete((price, failure) -> call.abort());
                    return future;
                }

                @Override
                public void channelInactive(ChannelHandlerContext context) {
                    asking.cancel(false);
                }
            };
        }
    }

    private static void replyWith(ChannelHandlerContext context, @Nullable String price) {
        reply(context, price == null ? BAD_GATEWAY : OK, price == null ? "" : price);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the void promise has no outcome
    private static void reply(ChannelHandlerContext context, HttpResponseStatus status, String body) {
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, ByteBufUtil.writeAscii(context.alloc(), body));
        HttpUtil.setContentLength(response, body.length());
        context.writeAndFlush(response, context.voidPromise());
    }
}
