package dev.thenable.transit;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;

/** The ways in which a program comes not to receive a value. Each is called in a body. */
enum Loss {
    CANCELLED_STEP {
        @Override
        void lose(Promise<?> call, LoopExtension test) {
            call.map(value -> value).cancel();
        }
    },
    AWAIT_OF_A_CANCELLED_BODY {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            Resolver<String> first = Promise.resolver();
            Promise<?> body = async(() -> {
                await(first.promise());
                await(call);
            });
            first.resolve("ready");
            body.cancel();
            await(body.andFinally(() -> {}).settled());
        }
    },
    LOST_RACE {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            await(Promise.<Object>race(Promise.resolve("winner"), call));
        }
    },
    LOST_SELECT {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            await(Promise.<Object>select(Promise.resolve("winner"), call));
        }
    },
    FAILED_GATHER {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            await(Promise.<Object>gather(List.of(call, Promise.reject(new IOException())))
                    .settled());
        }
    },
    TIMEOUT {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            await(timedOut(call));
        }
    },
    TIMEOUT_ON_ANOTHER_LOOP {
        @Override
        void lose(Promise<?> call, LoopExtension test) throws Exception {
            await(Promise.startOn(test.newLoop(EventLoop.builder()), () -> timedOut(call)));
        }
    };

    abstract void lose(Promise<?> call, LoopExtension test) throws Exception;

    /** Loses a value that has arrived. */
    final void afterArrival(Promise<?> call, LoopExtension test) throws Exception {
        lose(arrived(call), test);
        assertThat(call.state()).isEqualTo(Promise.State.CANCELLED);
    }

    /** Waits without becoming the promise's consumer. */
    static <T> Promise<T> arrived(Promise<T> call) throws Exception {
        while (call.state() == Promise.State.PENDING) {
            await(Promise.sleep(ofMillis(1)));
        }
        return call;
    }

    private static Promise<?> timedOut(Promise<?> call) {
        return Promise.<Object>gather(List.of(call, Promise.resolver().promise()))
                .timeout(ofMillis(1))
                .settled();
    }
}
