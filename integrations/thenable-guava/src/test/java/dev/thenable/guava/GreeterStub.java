package dev.thenable.guava;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.ListenableFuture;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.AbstractFutureStub;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A future stub like those that protoc generates, with text for messages. */
final class GreeterStub extends AbstractFutureStub<GreeterStub> {
    static final MethodDescriptor<String, String> GREET = MethodDescriptor.newBuilder(new Text(), new Text())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Greeter/Greet")
            .build();

    GreeterStub(Channel channel, CallOptions options) {
        super(channel, options);
    }

    @Override
    protected GreeterStub build(Channel channel, CallOptions options) {
        return new GreeterStub(channel, options);
    }

    ListenableFuture<String> greet(String name) {
        return ClientCalls.futureUnaryCall(getChannel().newCall(GREET, getCallOptions()), name);
    }

    private static final class Text implements MethodDescriptor.Marshaller<String> {
        @Override
        public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream stream) {
            try {
                return new String(stream.readAllBytes(), UTF_8);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }
}
