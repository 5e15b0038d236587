package dev.thenable.stream;

import static dev.thenable.stream.RandomStage.END;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Each operator, beside its model. */
final class RandomOperators {
    private final RandomRun run;
    private final RandomStage stage;
    private final RandomStage input;
    private final AsyncStream<String> upstream;

    /** The index of the item for which the operator's function fails, if it gets that far. */
    private final int failAt;

    private final RuntimeException failure;
    private int calls;
    private long failedAt = -1;

    private RandomOperators(String kind, RandomStage input) {
        this.run = input.run;
        this.input = input;
        stage = new RandomStage(run, kind);
        upstream = stage.read(input);
        failAt = run.oneIn(8) ? run.random.nextInt(6) : Integer.MAX_VALUE;
        failure = new RandomRun.Planned(stage.name);
    }

    /** A pipeline with this many operators on its longest path, not counting those inside a flatMap. */
    static RandomStage pipeline(RandomRun run, int depth) {
        if (depth == 0) {
            return RandomSources.any(run);
        }
        int kind = run.random.nextInt(12);
        if (kind == 11) {
            return merge(run, depth);
        }
        RandomStage input = pipeline(run, depth - 1);
        int size = 1 + run.random.nextInt(4);
        int count = run.random.nextInt(8);
        int millis = run.delay();
        return switch (kind) {
            case 0 -> new RandomOperators("map", input).map();
            case 1 -> new RandomOperators("filter", input).filter();
            case 2 -> new RandomOperators("flatMap", input).flatMap(Math.min(depth - 1, 2));
            case 3 -> new RandomOperators("take(" + count + ")", input).take(count);
            case 4 -> new RandomOperators("takeWhile", input).takeWhile();
            case 5 -> new RandomOperators("drop(" + count / 2 + ")", input).drop(count / 2);
            case 6 -> new RandomOperators("batch(" + size + ")", input).batch(size, -1);
            case 7 -> new RandomOperators("batch(" + size + ", " + millis + ")", input).batch(size, millis);
            case 8 -> new RandomOperators("debounce(" + millis + ")", input).debounce(millis);
            case 9 -> new RandomOperators("mapConcurrent(" + size + ")", input).mapAtMost(size, true);
            default -> new RandomOperators("mapUnordered(" + size + ")", input).mapAtMost(size, false);
        };
    }

    private <T> T call(T result) {
        if (calls++ == failAt) {
            throw failure;
        }
        return result;
    }

    /** The items for which the function returned. */
    private List<String> accepted() {
        assertThat(calls).as("calls by " + stage.name).isEqualTo(input.items.size());
        assertThat(calls - 1).as("last call by " + stage.name).isLessThanOrEqualTo(failAt);
        return input.items.subList(0, Math.min(calls, failAt));
    }

    private Set<Object> ownFailureOr(Set<Object> endings) {
        return calls > failAt ? Set.of(failure) : endings;
    }

    private Predicate<String> allButOneIn(int count) {
        int salt = run.random.nextInt();
        return item -> Math.floorMod(item.hashCode() ^ salt, count) != 0;
    }

    private RandomStage map() {
        stage.stream = upstream.map(item -> call(item + "m"));
        stage.model = () -> {
            stage.assertGave(accepted().stream().map(item -> item + "m").toList());
            return ownFailureOr(input.model.call());
        };
        return stage;
    }

    private RandomStage filter() {
        Predicate<String> keep = allButOneIn(3);
        stage.stream = upstream.filter(item -> call(keep.test(item)));
        stage.model = () -> {
            stage.assertGave(accepted().stream().filter(keep).toList());
            return ownFailureOr(input.model.call());
        };
        return stage;
    }

    private RandomStage take(int count) {
        stage.stream = upstream.take(count);
        stage.model = () -> {
            Set<Object> endings = input.model.call();
            assertThat(input.items).as("read by " + stage.name).hasSizeLessThanOrEqualTo(count);
            stage.assertGave(input.items);
            return input.items.size() == count ? Set.of(END) : endings;
        };
        return stage;
    }

    private RandomStage takeWhile() {
        Predicate<String> goOn = allButOneIn(7);
        stage.stream = upstream.takeWhile(item -> call(goOn.test(item)));
        stage.model = () -> {
            Set<Object> endings = input.model.call();
            stage.assertGave(accepted().stream().takeWhile(goOn).toList());
            assertThat(input.items).as("read by " + stage.name).hasSizeLessThanOrEqualTo(stage.items.size() + 1);
            return ownFailureOr(input.items.size() > stage.items.size() ? Set.of(END) : endings);
        };
        return stage;
    }

    private RandomStage drop(int count) {
        stage.stream = upstream.drop(count);
        stage.model = () -> {
            stage.assertGave(input.items.stream().skip(count).toList());
            return input.model.call();
        };
        return stage;
    }

    private RandomStage flatMap(int innerDepth) {
        List<RandomStage> inners = new ArrayList<>();
        stage.stream = upstream.flatMap(item -> {
            run.require(inners.stream().allMatch(RandomStage::isAllReleased), stage.name + " had two streams open");
            RandomStage inner = pipeline(run, call(run.random.nextInt(innerDepth + 1)));
            inners.add(inner);
            return stage.read(inner);
        });
        stage.model = () -> {
            assertThat(inners).hasSameSizeAs(accepted());
            stage.assertGave(
                    inners.stream().flatMap(inner -> inner.items.stream()).toList());
            Set<Object> endings = new HashSet<>(Set.of(END));
            for (RandomStage inner : inners) {
                assertThat(endings).as("ending before " + inner.name).contains(END);
                endings = new HashSet<>(inner.model.call());
            }
            Set<Object> outer = ownFailureOr(input.model.call());
            if (endings.remove(END)) {
                endings.addAll(outer);
            }
            return endings;
        };
        return stage;
    }

    /** @param maxWait negative for no limit */
    private RandomStage batch(int size, int maxWait) {
        List<List<String>> batches = new ArrayList<>();
        stage.stream = (maxWait < 0 ? upstream.batch(size) : upstream.batch(size, Duration.ofMillis(maxWait)))
                .map(batch -> {
                    batches.add(batch);
                    return "(" + batch.get(0) + "+" + (batch.size() - 1) + ")";
                });
        stage.model = () -> {
            Set<Object> endings = input.model.call();
            int given = 0;
            for (int i = 0; i < batches.size(); i++) {
                List<String> batch = batches.get(i);
                long waited = stage.times.get(i) - input.times.get(given);
                assertThat(batch)
                        .as(stage.name)
                        .hasSizeBetween(1, size)
                        .isEqualTo(input.items.subList(given, given + batch.size()));
                given += batch.size();
                boolean last = given == input.items.size() && !endings.isEmpty();
                boolean due = maxWait >= 0 && waited >= maxWait;
                run.require(batch.size() == size || last || due || run.loopClosed, stage.name + " was early");
                run.require(!stage.readEagerly || maxWait < 0 || waited <= maxWait, stage.name + " was late");
            }
            assertThat(input.items.size() - given).as("held by " + stage.name).isLessThan(size);
            return given == input.items.size() ? endings : Set.of();
        };
        return stage;
    }

    private RandomStage debounce(int quiet) {
        stage.stream = upstream.debounce(Duration.ofMillis(quiet)).map(item -> {
            run.require(item.equals(input.items.get(input.items.size() - 1)), stage.name + " gave a stale item");
            return item;
        });
        stage.model = () -> {
            Set<Object> endings = input.model.call();
            stage.assertGave(input.items.stream().filter(stage.items::contains).toList());
            for (int i = 0; i < input.items.size(); i++) {
                boolean last = i == input.items.size() - 1;
                int given = stage.items.indexOf(input.items.get(i));
                long due = input.times.get(i) + quiet;
                if (given >= 0) {
                    long time = stage.times.get(given);
                    boolean ended = last && (!endings.isEmpty() || run.loopClosed);
                    run.require(time >= due || ended, stage.name + " was early");
                    run.require(time <= due || !stage.readEagerly, stage.name + " was late");
                } else if (last) {
                    return Set.of();
                } else {
                    run.require(input.times.get(i + 1) <= due, stage.name + " dropped the last of a burst");
                }
            }
            return endings;
        };
        return stage;
    }

    private RandomStage mapAtMost(int limit, boolean ordered) {
        Map<String, Long> fulfilledAt = new HashMap<>();
        List<Promise<String>> started = new ArrayList<>();
        CheckedFunction1<String, Promise<String>> start = item -> {
            boolean fails = calls++ == failAt;
            run.require(calls - stage.items.size() <= limit, stage.name + " started too much");
            Promise<String> work = run.after(run.delay(), () -> {
                if (fails) {
                    failedAt = run.now();
                    throw failure;
                }
                fulfilledAt.put(item + "w", run.now());
                return item + "w";
            });
            started.add(work);
            return work;
        };
        stage.stream = ordered ? upstream.mapConcurrent(limit, start) : upstream.mapUnordered(limit, start);
        stage.released = () -> started.stream().noneMatch(work -> work.state() == Promise.State.PENDING);
        stage.model = () -> {
            assertThat(calls).as("calls by " + stage.name).isEqualTo(input.items.size());
            if (ordered) {
                stage.assertGaveStartOf(
                        input.items.stream().map(item -> item + "w").toList());
            } else {
                assertThat(stage.items).as(stage.name).doesNotHaveDuplicates();
                assertThat(stage.items.stream().map(fulfilledAt::get).toList())
                        .as("when the values of " + stage.name + " came")
                        .isEqualTo(fulfilledAt.values().stream()
                                .sorted()
                                .limit(stage.items.size())
                                .toList());
            }
            Set<Object> endings = input.model.call();
            if (failedAt >= 0) {
                run.require(stage.times.stream().allMatch(time -> time <= failedAt), stage.name + " failed late");
                return Set.of(failure);
            }
            return stage.items.size() == calls ? endings : Set.of();
        };
        return stage;
    }

    private static RandomStage merge(RandomRun run, int depth) {
        RandomStage stage = new RandomStage(run, "merge");
        List<AsyncStream<String>> streams = new ArrayList<>();
        for (int left = run.random.nextInt(5); left > 0; left--) {
            streams.add(stage.read(pipeline(run, run.random.nextInt(depth))));
        }
        stage.stream = AsyncStream.merge(streams);
        stage.model = () -> {
            Set<Object> endings = new HashSet<>();
            boolean allEnded = true;
            int given = 0;
            for (RandomStage input : stage.inputs) {
                List<String> share =
                        stage.items.stream().filter(input.items::contains).toList();
                assertThat(share).as("share of " + input.name).isEqualTo(input.items);
                given += share.size();
                Set<Object> own = input.model.call();
                allEnded &= own.contains(END);
                endings.addAll(own);
            }
            assertThat(stage.items).as(stage.name).hasSize(given);
            endings.remove(END);
            if (allEnded) {
                endings.add(END);
            }
            return endings;
        };
        return stage;
    }
}
