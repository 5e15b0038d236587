package dev.thenable.bench.report;

/** What Thenable is compared with. */
enum Peer {
    FUTURE("completableFuture", "`CompletableFuture`"),
    KOTLIN("kotlin", "Kotlin"),
    REACTOR("reactor", "Reactor"),
    VERTX("vertx", "Vert.x"),
    NODE("node", "Node"),
    LISTENERS("listeners", "Hand-written listeners"),
    RECURSIVE_TASK("recursiveTask", "`RecursiveTask`"),
    PROCESS_BUILDER("pool", "`ProcessBuilder` on a pool");

    /** The name of its method in a benchmark. */
    final String side;

    final String title;

    Peer(String side, String title) {
        this.side = side;
        this.title = title;
    }
}
