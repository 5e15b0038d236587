package dev.thenable.bench.report;

import static dev.thenable.bench.report.Trial.INLINE;
import static dev.thenable.bench.report.Trial.Machine.AS_IS;
import static dev.thenable.bench.report.Trial.Machine.JAVA_17;
import static dev.thenable.bench.report.Trial.Machine.ONE_CORE;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the report measures, by section, with the targets. */
final class Suite {
    private static final String ON_EXECUTOR = "completableFutureOnExecutor";
    private static final String[] LARGE_HEAP = {"-jvmArgsAppend", "-Xms3g -Xmx3g"};
    private static final String[] SMALL_HEAP = {"-jvmArgsAppend", "-Xms256m -Xmx256m"};
    private static final String[] LONG_WARM_UP = {"-wi", "5", "-i", "2", "-w", "500ms", "-r", "500ms"};
    private static final String[] ONE_SHOT = {"-wi", "0", "-i", "1"};
    private static final String[] BRIEF = {"-wi", "5", "-i", "3", "-w", "200ms", "-r", "200ms"};

    private Suite() {}

    static Map<String, List<Trial>> sections() {
        Trial map = step("`map` step", "MapStep").beside("guava", "vavr", "vertx");
        Trial then = step("`then` step", "ThenStep");
        Trial rejected = small("A rejection passing a step", "RejectedStep").target(INLINE, 1);
        Trial gather = small("`gather` of 100, per input", "Gather")
                .target(INLINE, 0.5)
                .target("activej", 1.25)
                .beside("guava", "vavr", "vertx");
        Trial million = new Trial("`gather` of a million, per input", "Gather")
                .with("inputs=1000000")
                .target(INLINE, 0.75);
        Trial settled = small("`await` of a settled promise", "AwaitSettled").node(1_000_000, 1);
        Trial two = ring("2").target("vertx", 0.25).beside("virtualThreads");
        Trial thousand = ring("1,000").target("vertx", 0.25).beside("virtualThreads");
        Trial start = small("Start a body, await once, finish", "BodyStart").target("vertx", 0.5);
        Trial timeouts = new Trial("Set and cancel a timeout, 100,000 live", "Timeouts").target(INLINE, 0.5);

        Map<String, List<Trial>> sections = new LinkedHashMap<>();
        sections.put("Service-shaped work", service(gather));
        sections.put("A converted method", List.of(conversion("1"), conversion("200")));
        sections.put("Promises", List.of(map, then, rejected, million, timeouts));
        sections.put("Threadless", threadless(AS_IS));
        List<Trial> onJava17 = threadless(JAVA_17);
        onJava17.add(new Trial("A million generators, resumed ten million times", "Generators")
                .on(JAVA_17)
                .in("ms")
                .node(1_000_000, 0.75)
                .options(LARGE_HEAP)
                .options(ONE_SHOT));
        sections.put("Threadless on Java 17", onJava17);
        sections.put("Streams", streams());
        sections.put(
                "Await",
                List.of(
                        settled,
                        two,
                        thousand,
                        ring("2", ", one core").on(ONE_CORE).target("vertx", 0.25),
                        ring("1,000", ", one core").on(ONE_CORE).target("vertx", 0.25),
                        start,
                        new Trial("Heap for each of a million suspended bodies", "SuspendedBodies")
                                .counter("bytesEach", "B")
                                .atMost(1500)
                                .options(LARGE_HEAP)
                                .options(ONE_SHOT)
                                .beside("virtualThreads")));
        sections.put(
                "Tasks from another thread",
                List.of(
                        new Trial("Task from another thread", "TaskThroughput")
                                .target("nettyNio", 1)
                                .target("netty", 1),
                        small("Waking a sleeping loop", "WakeUp")
                                .target("nettyNio", 1)
                                .target("netty", 1)));
        sections.put(
                "Hosted loops",
                List.of(
                        new Trial("A request to a Netty service that calls a back end", "NettyService")
                                .target("listeners", 1 / 0.9)
                                .target(INLINE, 1)
                                .options("-wi", "6", "-i", "2", "-w", "1s", "-r", "1s"),
                        new Trial("Heap for each of 10,000 idle hosted loops", "HostedHeap")
                                .counter("bytesEach", "B")
                                .atMost(2000)
                                .options(ONE_SHOT)));
        sections.put("Compute", compute());
        sections.put(
                "Files and sockets",
                List.of(
                        new Trial("10,000 reads of 4 KiB", "SmallReads")
                                .in("ms")
                                .target(INLINE, 1)
                                .target("vertx", 0.75)
                                .options(LONG_WARM_UP),
                        small("A request of a line protocol, 100 connections", "LineProtocol")
                                .target("vertx", 1)
                                .options(LONG_WARM_UP),
                        small("500 short commands", "ShortCommands").in("ms").target("pool", 1.1)));
        sections.put(
                "Ten times the size",
                List.of(
                        larger("`map` step, chains of 1,000", map, "steps=1000"),
                        larger("`then` step, chains of 1,000", then, "steps=1000"),
                        larger("A rejection, chains of 1,000", rejected, "steps=1000"),
                        larger("`gather` of 1,000", gather, "inputs=1000").beside(INLINE),
                        larger("`gather` of ten million", million, "inputs=10000000")
                                .beside(INLINE)
                                .scaled(0.1)
                                .options(LARGE_HEAP)
                                .options("-wi", "1", "-i", "2"),
                        larger("A million timeouts live", timeouts, "live=1000000")
                                .beside(INLINE),
                        larger("Switch among 20 bodies", two, "bodies=20"),
                        larger("Switch among 10,000 bodies", thousand, "bodies=10000"),
                        larger("Start a body, 1,000 at once", start, "atOnce=1000")));
        sections.put(
                "Await on Java 17",
                List.of(
                        small(settled.title, settled.benchmark).on(JAVA_17).versus(settled),
                        ring("2").on(JAVA_17).versus(two).options("-wi", "2", "-i", "1"),
                        ring("1,000").on(JAVA_17).versus(thousand).options("-wi", "1", "-i", "1"),
                        small(start.title, start.benchmark)
                                .on(JAVA_17)
                                .versus(start)
                                .with("bodies=1000")
                                .scaled(10)
                                .options("-wi", "1", "-i", "1")));
        return sections;
    }

    private static List<Trial> service(Trial gather) {
        List<Trial> trials = new ArrayList<>();
        trials.addAll(chains("none", "", 1));
        trials.addAll(chains("asyncLocal", ", an `AsyncLocal` set", 1.15));
        trials.addAll(chains("wrapper", ", a `propagate` wrapper", 1));
        trials.add(small("A whole request, as a chain", "WholeRequest")
                .alsoAs("A whole request, as a threadless body", "threadless")
                .target(INLINE, 0.75)
                .target("reactor", 0.75)
                .target("kotlin", 0.75)
                .options("-wi", "7"));
        trials.add(gather);
        trials.add(new Trial("`lines` of a file", "Lines")
                .in("ms")
                .target("bufferedReader", 1.1)
                .options(LONG_WARM_UP));
        trials.add(small("Echo round trip, 100 connections", "EchoTrips")
                .target("vertx", 1)
                .options(LONG_WARM_UP));
        return trials;
    }

    private static Trial conversion(String inFlight) {
        Trial trial = small("As a chain, " + inFlight + " in flight", "Conversion")
                .alsoAs("As a threadless body, " + inFlight + " in flight", "threadless")
                .with("inFlight=" + inFlight)
                .options(LONG_WARM_UP);
        return inFlight.equals("1") ? trial.beside(INLINE) : trial.target(INLINE, 2.5);
    }

    private static List<Trial> chains(String context, String note, double target) {
        return Stream.of("1", "8", "1,000")
                .map(count -> small(
                                (count.equals("1") ? "A mixed chain" : count + " mixed chains") + note + ", per step",
                                "ServiceChains")
                        .with("chains=" + count.replace(",", ""))
                        .with("context=" + context)
                        .target(INLINE, target))
                .toList();
    }

    /** Work that keeps little alive, and so need not wait for a large heap to be touched. */
    private static Trial small(String title, String benchmark) {
        return new Trial(title, benchmark).options(SMALL_HEAP);
    }

    private static List<Trial> threadless(Trial.Machine machine) {
        List<Trial> trials = new ArrayList<>();
        for (String bodies : List.of("2", "20", "1,000")) {
            trials.add(small("Switch among " + bodies + " bodies", "ThreadlessSwitch")
                    .with("bodies=" + bodies.replace(",", ""))
                    .target("kotlin", 0.75)
                    .options(BRIEF));
        }
        trials.add(small("Start a body, await once, finish", "ThreadlessStart")
                .target("kotlin", 0.5)
                .options(BRIEF));
        trials.add(small("`await` of a settled promise", "ThreadlessSettled")
                .node(1_000_000, 1)
                .countingBytes()
                .options(BRIEF));
        trials.add(new Trial("Heap for each of a million suspended bodies", "ThreadlessHeap")
                .counter("bytesEach", "B")
                .atMost(200)
                .options(ONE_SHOT)
                .beside("kotlin"));
        trials.forEach(trial -> trial.on(machine));
        return trials;
    }

    private static List<Trial> streams() {
        Trial flatMap = stream("`flatMap`, ten items in each", "StreamFlatMap");
        Trial merge = stream("`merge` of eight", "StreamMerge");
        Trial unordered = new Trial("`mapUnordered`, 16 at once", "StreamUnordered").options(BRIEF);
        return List.of(
                stream("`map`, `filter` and `fold`", "StreamSteps"),
                flatMap,
                merge,
                stream("A threadless generator", "StreamGenerator"),
                stream("A queue of 256 between two loops", "StreamQueue"),
                unordered,
                tenMillion("`flatMap`", flatMap),
                tenMillion("`merge`", merge),
                tenMillion("`mapUnordered`", unordered));
    }

    private static Trial stream(String title, String benchmark) {
        return new Trial(title, benchmark)
                .target("kotlin", 1)
                .target("reactor", 1.5)
                .options(BRIEF);
    }

    private static Trial tenMillion(String operator, Trial million) {
        return larger(operator + ", ten million items", million, "items=10000000")
                .scaled(0.1)
                .options("-wi", "2", "-i", "2", "-w", "200ms", "-r", "200ms");
    }

    private static Trial step(String title, String benchmark) {
        return small(title, benchmark)
                .target(INLINE, 1)
                .target(ON_EXECUTOR, 0.33)
                .node(100, 0.5)
                .beside("activej")
                .countingBytes();
    }

    private static Trial ring(String bodies, String... note) {
        return small("Switch among " + bodies + " bodies" + String.join("", note), "AwaitSwitch")
                .with("bodies=" + bodies.replace(",", ""));
    }

    private static Trial larger(String title, Trial baseline, String parameter) {
        Trial trial = baseline.options.containsAll(List.of(SMALL_HEAP))
                ? small(title, baseline.benchmark)
                : new Trial(title, baseline.benchmark);
        return trial.with(parameter).versus(baseline);
    }

    private static List<Trial> compute() {
        List<Trial> trials = new ArrayList<>();
        trials.add(maximum("threshold 5 million", 5_000_000)
                .target("recursiveTask", 1.05)
                .target("parallelStream", 1.05));
        trials.add(maximum("default split", 0).target("recursiveTask", 1.05).target("parallelStream", 1.05));
        trials.add(maximum("threshold 500", 500).target("recursiveTask", 1.25));
        for (String shape : List.of("even", "uneven")) {
            trials.add(small("CPU-bound, " + shape, "ComputeCpu")
                    .with("shape=" + shape)
                    .in("ms")
                    .target("oneThread", 1 / 1.85));
        }
        Trial idle = lateness("idle");
        trials.add(idle);
        trials.add(lateness("busy").versus(idle));
        return trials;
    }

    private static Trial maximum(String split, int threshold) {
        return new Trial("Maximum of 50 million ints, " + split, "ComputeMax")
                .with("threshold=" + threshold)
                .in("ms");
    }

    private static Trial lateness(String cores) {
        return small("Worst lateness in 100 beats of a 10 ms interval, cores " + cores, "TimerLateness")
                .with("cores=" + cores)
                .counter("worstMicros", "µs")
                .options("-wi", "1", "-i", "2");
    }
}
