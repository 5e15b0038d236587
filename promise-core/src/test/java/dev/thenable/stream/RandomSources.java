package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static dev.thenable.stream.RandomStage.END;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Flow;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each kind of source, giving a planned list and then its end or a failure. */
final class RandomSources {
    private final RandomRun run;
    private final RandomStage stage;
    private final List<String> planned;
    private final RuntimeException failure;
    private final boolean paced;
    private int produced;
    private int releasesBegun;
    private int releasesEnded;

    private RandomSources(RandomRun run, String kind) {
        this.run = run;
        stage = new RandomStage(run, kind);
        int id = run.nextId();
        planned = IntStream.range(0, run.random.nextInt(10))
                .mapToObj(index -> id + "." + index)
                .toList();
        failure = !kind.equals("queue") && run.oneIn(6) ? new RandomRun.Planned(stage.name) : null;
        paced = !run.oneIn(3);
        stage.model = this::endings;
    }

    static RandomStage any(RandomRun run) {
        return switch (run.random.nextInt(7)) {
            case 0 -> new RandomSources(run, "iterable").iterable();
            case 1 -> new RandomSources(run, "javaStream").javaStream();
            case 2 -> new RandomSources(run, "publisher").publisher();
            case 3 -> new RandomSources(run, "pull").pull();
            case 4 -> new RandomSources(run, "generate").generate();
            case 5 -> new RandomSources(run, "queue").queue();
            default -> new RandomSources(run, "asCompleted").asCompleted();
        };
    }

    private Set<Object> endings() {
        return stage.assertGaveStartOf(planned) ? Set.of(failure == null ? END : failure) : Set.of();
    }

    private int delay() {
        return paced ? run.delay() : 0;
    }

    /** The next item, or else none or the failure. */
    private Option<String> produce(int mayBeUnread) {
        run.require(releasesBegun == 0, stage.name + " was read after its release");
        run.require(produced <= planned.size(), stage.name + " was read after its end");
        run.require(produced - stage.items.size() <= mayBeUnread, stage.name + " was read too far ahead");
        if (produced++ < planned.size()) {
            return Option.some(planned.get(produced - 1));
        } else if (failure != null) {
            throw failure;
        }
        return Option.none();
    }

    private Stream<String> lazily() {
        return Stream.generate(() -> produce(0)).takeWhile(Option::isDefined).map(Option::get);
    }

    private RandomStage iterable() {
        Iterable<String> items = () -> lazily().iterator();
        stage.stream = AsyncStream.from(items);
        return stage;
    }

    private RandomStage javaStream() {
        stage.stream = AsyncStream.from(lazily().onClose(() -> releasesBegun++));
        stage.released = () -> releasesBegun == 1;
        return stage;
    }

    private RandomStage pull() {
        int closing = run.random.nextInt(3);
        stage.stream = AsyncStream.pull(() -> run.after(delay(), () -> produce(0)), () -> {
            releasesBegun++;
            return run.after(closing, () -> releasesEnded++);
        });
        stage.released = () -> releasesBegun == 1 && releasesEnded == 1;
        return stage;
    }

    private RandomStage generate() {
        int[] starts = {0};
        stage.stream = AsyncStream.generate(out -> {
            starts[0]++;
            try {
                while (true) {
                    int delay = delay();
                    if (delay > 0) {
                        await(Promise.sleep(Duration.ofMillis(delay)));
                    }
                    Option<String> item = produce(0);
                    if (item.isEmpty()) {
                        return;
                    }
                    out.emit(item.get());
                }
            } finally {
                releasesBegun++;
            }
        });
        stage.released = () -> starts[0] <= 1 && releasesBegun == starts[0];
        return stage;
    }

    private RandomStage publisher() {
        int prefetch = 1 + run.random.nextInt(5);
        List<Sending> subscriptions = new ArrayList<>();
        Flow.Publisher<String> publisher = subscriber -> {
            Sending sending = new Sending(subscriber, prefetch);
            subscriptions.add(sending);
            subscriber.onSubscribe(sending);
        };
        stage.stream = prefetch == 1 ? AsyncStream.from(publisher) : AsyncStream.from(publisher, prefetch);
        stage.released = () -> subscriptions.size() == 1 && releasesBegun == 1;
        return stage;
    }

    /** Counts as released by its own last signal or by a cancel, and so twice if it gets both. */
    private final class Sending implements Flow.Subscription {
        private final Flow.Subscriber<? super String> subscriber;
        private final int prefetch;
        private long requested;
        private Promise<?> timer;

        Sending(Flow.Subscriber<? super String> subscriber, int prefetch) {
            this.subscriber = subscriber;
            this.prefetch = prefetch;
        }

        @Override
        public void request(long count) {
            requested += count;
            run.require(count > 0 && requested - stage.items.size() <= prefetch, stage.name + " was asked too much");
            sendWhatIsDue();
        }

        private void sendWhatIsDue() {
            while (timer == null && releasesBegun == 0 && (produced < requested || produced == planned.size())) {
                int delay = run.loopClosed ? 0 : delay();
                if (delay == 0) {
                    send();
                } else {
                    // Like a publisher on another thread, it goes on sending when the reader's loop has closed.
                    timer = Promise.sleep(Duration.ofMillis(delay));
                    timer.onSettled((slept, cancelled) -> {
                        timer = null;
                        if (releasesBegun == 0) {
                            send();
                            sendWhatIsDue();
                        }
                    });
                }
            }
        }

        private void send() {
            if (produced < planned.size()) {
                subscriber.onNext(planned.get(produced++));
                return;
            }
            releasesBegun++;
            if (failure == null) {
                subscriber.onComplete();
            } else {
                subscriber.onError(failure);
            }
        }

        @Override
        public void cancel() {
            releasesBegun++;
            if (timer != null) {
                timer.cancel();
            }
        }
    }

    /** However the stream ends, each item has been read or is still in the queue. */
    private RandomStage queue() {
        AsyncQueue<String> queue = AsyncQueue.unbounded();
        Runnable feed = () -> {
            if (produced < planned.size()) {
                run.require(queue.offer(planned.get(produced++)), stage.name + " refused an item");
            } else {
                queue.close();
            }
        };
        int time = 0;
        for (int i = 0; i <= planned.size(); i++) {
            time += delay();
            if (time == 0) {
                feed.run();
            } else {
                run.schedule(time, feed);
            }
        }
        stage.stream = queue.stream();
        stage.model = () -> {
            boolean open = queue.offer("late"); // a taker that was left behind would eat this
            List<String> all = new ArrayList<>(stage.items);
            while (queue.size() > 0) {
                all.add(queue.take().join());
            }
            List<String> offered = new ArrayList<>(planned.subList(0, produced));
            if (open) {
                offered.add("late");
            }
            assertThat(all).as("read from or left in " + stage.name).isEqualTo(offered);
            return open ? Set.of() : endings();
        };
        return stage;
    }

    private RandomStage asCompleted() {
        List<Promise<String>> promises = new ArrayList<>();
        int time = 0;
        for (String item : planned) {
            time += 1 + delay();
            promises.add(run.after(time, () -> item));
        }
        if (failure != null) {
            promises.add(run.after(time + 1, () -> {
                throw failure;
            }));
            promises.add(run.after(time + 2 + delay(), () -> "after the failure"));
        }
        Collections.shuffle(promises, run.random);
        stage.stream = AsyncStream.asCompleted(promises);
        stage.released = () -> promises.stream().noneMatch(each -> each.state() == Promise.State.PENDING);
        return stage;
    }
}
