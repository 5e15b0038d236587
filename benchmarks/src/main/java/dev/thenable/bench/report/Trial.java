package dev.thenable.bench.report;

import java.util.ArrayList;
import java.util.List;

/** One kind of work at one size: how to run it, and which rows it gives. Built by {@link Suite}, and then only read. */
final class Trial {
    /** A row of the report. Its two sides are methods of the benchmark. */
    record Line(String title, String own, Peer peer) {}

    final String benchmark;
    final List<Line> lines = new ArrayList<>();
    final List<String> options = new ArrayList<>();
    String heap = "256m";
    boolean onJava17;

    /** The figure is bytes of heap, in place of time. */
    boolean weighs;

    Trial(String benchmark) {
        this.benchmark = benchmark;
    }

    List<String> sides() {
        return lines.stream()
                .flatMap(line -> List.of(line.own(), line.peer().side).stream())
                .distinct()
                .toList();
    }

    Trial row(String title, Peer peer) {
        return row(title, "thenable", peer);
    }

    Trial row(String title, String ownSide, Peer peer) {
        lines.add(new Line(title, ownSide, peer));
        return this;
    }

    Trial with(String parameter) {
        return options("-p", parameter);
    }

    Trial options(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    Trial heap(String size) {
        heap = size;
        return this;
    }

    Trial onJava17() {
        onJava17 = true;
        return this;
    }

    Trial weighing() {
        weighs = true;
        return this;
    }
}
