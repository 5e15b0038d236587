package dev.thenable.bench.report;

import static dev.thenable.bench.report.Peer.FUTURE;
import static dev.thenable.bench.report.Peer.KOTLIN;
import static dev.thenable.bench.report.Peer.LISTENERS;
import static dev.thenable.bench.report.Peer.NODE;
import static dev.thenable.bench.report.Peer.PROCESS_BUILDER;
import static dev.thenable.bench.report.Peer.REACTOR;
import static dev.thenable.bench.report.Peer.RECURSIVE_TASK;
import static dev.thenable.bench.report.Peer.VERTX;

import java.util.List;

/** What the report measures. */
final class Suite {
    /** Work that crosses threads or enters the kernel takes longer to settle down. */
    private static final String[] LONG_WARM_UP = {"-w", "400ms", "-r", "150ms"};

    private static final String[] ONE_SHOT = {"-wi", "0", "-i", "1"};

    record Section(String title, List<Trial> trials) {}

    private Suite() {}

    static List<Section> sections() {
        return List.of(
                new Section("Promises", promises()),
                new Section("A converted method", List.of(conversion(1), conversion(200))),
                new Section("Await", await()),
                new Section("Streams", streams()),
                new Section("Compute, files, sockets and processes", rest()));
    }

    private static List<Trial> promises() {
        return List.of(
                chains(1).row("A step of a mixed chain, whose end starts the next", FUTURE),
                chains(8).row("A step, 8 chains at once", FUTURE),
                chains(1000).row("A step, 1,000 chains at once", FUTURE),
                new Trial("CarriedContext")
                        .with("chains=8")
                        .row("A step, 8 chains that carry the MDC and a trace", FUTURE),
                new Trial("WholeRequest")
                        .row("A whole request, as a chain", FUTURE)
                        .row("The same", REACTOR)
                        .row("A whole request, as a threadless body", "threadless", FUTURE)
                        .row("The same", "threadless", KOTLIN)
                        .options(LONG_WARM_UP),
                new Trial("Gather").row("An input of a `gather` of 100", FUTURE),
                new Trial("Startup")
                        .row("A process that runs one chain and exits", FUTURE)
                        .options("-wi", "1"));
    }

    private static Trial chains(int count) {
        return new Trial("ServiceChains").with("chains=" + count);
    }

    private static Trial conversion(int inFlight) {
        return new Trial("Conversion")
                .with("inFlight=" + inFlight)
                .row("A call, " + inFlight + " in flight", FUTURE)
                .options(LONG_WARM_UP);
    }

    private static List<Trial> await() {
        return List.of(
                new Trial("ThreadlessSwitch").with("bodies=1000").row("A switch among 1,000 threadless bodies", KOTLIN),
                new Trial("ThreadlessHeap")
                        .row("The heap of a suspended threadless body", KOTLIN)
                        .weighing()
                        .heap("1g")
                        .options(ONE_SHOT),
                new Trial("AwaitSwitch").with("bodies=1000").row("A switch among 1,000 bodies with threads", VERTX),
                new Trial("BodyStart").row("A body with a thread: start, one await, end", VERTX));
    }

    private static List<Trial> streams() {
        return List.of(
                new Trial("StreamSteps")
                        .row("An item through `map`, `filter` and `fold`", KOTLIN)
                        .row("The same", REACTOR),
                new Trial("StreamFlatMap").row("An item of `flatMap`, ten in each", KOTLIN),
                new Trial("StreamMerge").row("An item of a `merge` of eight", KOTLIN),
                new Trial("StreamGenerator").row("An item of a threadless generator", KOTLIN),
                new Trial("StreamQueue").row("An item through a queue between two loops", KOTLIN),
                new Trial("Generators")
                        .row("A million generators, resumed ten million times, on JDK 17", NODE)
                        .onJava17()
                        .heap("3g")
                        .options(ONE_SHOT));
    }

    private static List<Trial> rest() {
        return List.of(
                new Trial("ComputeMax")
                        .row("The maximum of 50 million ints", RECURSIVE_TASK)
                        .heap("512m"),
                new Trial("SmallReads")
                        .row("10,000 reads of 4 KiB", FUTURE)
                        .heap("1g")
                        .options(LONG_WARM_UP),
                new Trial("LineProtocol")
                        .row("A request of a line protocol, 100 connections", VERTX)
                        .options(LONG_WARM_UP),
                new Trial("NettyService")
                        .row("A request to a Netty service on hosted loops", LISTENERS)
                        .options("-w", "1s", "-r", "200ms"),
                new Trial("ShortCommands")
                        .row("500 short commands", PROCESS_BUILDER)
                        .options("-wi", "1", "-i", "2"));
    }
}
