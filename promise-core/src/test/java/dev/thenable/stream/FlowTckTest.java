package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedConsumer;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.reactivestreams.tck.flow.FlowSubscriberBlackboxVerification;

/** The Reactive Streams TCK. Its cases are TestNG methods, called here as JUnit tests, so a skip is a failure. */
class FlowTckTest {
    /** Left out: the TCK's empty placeholders, and the optional cases for several subscribers. */
    private static final String NOT_APPLICABLE = "untested_.*|optional_spec111_.*";

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TestFactory
    Stream<DynamicTest> publisher() {
        return cases(PublisherCases.class, 20, method -> {
            PublisherCases cases = new PublisherCases();
            cases.setUp();
            method.invoke(cases);
        });
    }

    @TestFactory
    Stream<DynamicTest> subscriber() {
        return subscriberCases(1);
    }

    @TestFactory
    Stream<DynamicTest> prefetchingSubscriber() {
        return subscriberCases(16);
    }

    private Stream<DynamicTest> subscriberCases(int prefetch) {
        return cases(SubscriberCases.class, 10, method -> {
            SubscriberCases cases = new SubscriberCases(prefetch);
            cases.setUp();
            cases.startPublisherExecutorService();
            try {
                method.invoke(cases);
            } finally {
                cases.shutdownPublisherExecutorService();
            }
        });
    }

    private static Stream<DynamicTest> cases(Class<?> suite, int atLeast, CheckedConsumer<Method> run) {
        List<Method> methods = Arrays.stream(suite.getMethods())
                .filter(method -> method.isAnnotationPresent(org.testng.annotations.Test.class))
                .filter(method -> !method.getName().matches(NOT_APPLICABLE))
                .sorted(Comparator.comparing(Method::getName))
                .toList();
        assertThat(methods).hasSizeGreaterThanOrEqualTo(atLeast);
        return methods.stream()
                .map(method -> dynamicTest(method.getName(), () -> {
                    try {
                        run.accept(method);
                    } catch (InvocationTargetException failed) {
                        throw new AssertionError(method.getName(), failed.getCause());
                    }
                }));
    }

    /** Patient for a signal that must come, and brief for one that must not. */
    private static TestEnvironment environment() {
        return new TestEnvironment(PATIENCE.toMillis(), 15, 15);
    }

    private final class PublisherCases extends FlowPublisherVerification<Long> {
        private final TestEnvironment environment;

        PublisherCases() {
            this(environment());
        }

        private PublisherCases(TestEnvironment environment) {
            super(environment);
            this.environment = environment;
        }

        /** The TCK's steps, but waiting for the collection, where it sleeps, collects once and then allows 100 ms. */
        @Override
        @org.testng.annotations.Test
        public void required_spec313_cancelMustMakeThePublisherEventuallyDropAllReferencesToTheSubscriber()
                throws Throwable {
            activePublisherTest(3, false, publisher -> {
                WeakReference<?> subscriber = takeOneAndCancel(publisher);
                try {
                    eventually().until(() -> {
                        System.gc();
                        return subscriber.refersTo(null);
                    });
                } finally {
                    Reference.reachabilityFence(publisher);
                }
                environment.verifyNoAsyncErrorsNoDelay();
            });
        }

        private WeakReference<?> takeOneAndCancel(Publisher<Long> publisher) throws InterruptedException {
            var subscriber = environment.newManualSubscriber(publisher);
            subscriber.request(1);
            subscriber.nextElement();
            subscriber.cancel();
            return new WeakReference<>(subscriber);
        }

        @Override
        public Flow.Publisher<Long> createFlowPublisher(long count) {
            Iterable<Long> items = () -> LongStream.range(0, count).iterator();
            return async(test.loop(), () -> AsyncStream.from(items).toPublisher())
                    .join();
        }

        /** The TCK wants an error without demand, which is what a second subscriber gets. */
        @Override
        public Flow.Publisher<Long> createFailedFlowPublisher() {
            Flow.Publisher<Long> publisher = createFlowPublisher(0);
            AsyncStream.from(publisher).toList().join();
            return publisher;
        }
    }

    private final class SubscriberCases extends FlowSubscriberBlackboxVerification<Integer> {
        private final int prefetch;

        SubscriberCases(int prefetch) {
            super(environment());
            this.prefetch = prefetch;
        }

        @Override
        public Flow.Subscriber<Integer> createFlowSubscriber() {
            Resolver<Flow.Subscriber<Integer>> subscriber = Promise.resolver();
            Flow.Publisher<Integer> capture = given -> subscriber.resolve(Stage.cast(given));
            test.loop()
                    .execute(() -> AsyncStream.from(capture, prefetch).toList().onSettled((items, error) -> {}));
            return subscriber.promise().join();
        }

        @Override
        public Integer createElement(int element) {
            return element;
        }
    }
}
