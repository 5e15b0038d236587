package dev.thenable.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One kind of work at one size: how to run it, and which ratios to show. Built by {@link Suite}, and then only read. */
final class Trial {
    static final String THENABLE = "thenable";
    static final String INLINE = "completableFuture";
    static final String NODE = "node";

    enum Machine {
        AS_IS,
        ONE_CORE,
        JAVA_17
    }

    final String title;
    final String benchmark;
    final List<String> options = new ArrayList<>();

    /** Each of Thenable's sides, with the title of its row. */
    final Map<String, String> ownSides = new LinkedHashMap<>();

    /** Each peer, with the highest ratio that meets the target, or NaN where there is no target. */
    final Map<String, Double> peers = new LinkedHashMap<>();

    Machine machine = Machine.AS_IS;
    String unit = "ns";
    String counter = "";
    double scale = 1;
    int nodeSize;
    double limit = Double.NaN;
    boolean countsBytes;

    /** Another trial of Thenable's to compare with, in place of a peer. */
    @Nullable
    Trial baseline;

    Trial(String title, String benchmark) {
        this.title = title;
        this.benchmark = benchmark;
        ownSides.put(THENABLE, title);
    }

    List<String> sides() {
        return Stream.concat(ownSides.keySet().stream(), peers.keySet().stream())
                .toList();
    }

    List<String> sidesWithTargets() {
        return sides().stream()
                .filter(side -> ownSides.containsKey(side)
                        || !peers.getOrDefault(side, Double.NaN).isNaN())
                .toList();
    }

    /** A second row, for another side of Thenable's, against the same forks of the peers. */
    Trial alsoAs(String otherTitle, String side) {
        ownSides.put(side, otherTitle);
        return this;
    }

    Trial with(String parameter) {
        return options("-p", parameter);
    }

    Trial options(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    Trial target(String peer, double ratio) {
        peers.put(peer, ratio);
        return this;
    }

    Trial beside(String... others) {
        List.of(others).forEach(peer -> target(peer, Double.NaN));
        return this;
    }

    Trial node(int size, double ratio) {
        nodeSize = size;
        return target(NODE, ratio);
    }

    Trial versus(Trial other) {
        baseline = other;
        return this;
    }

    Trial on(Machine where) {
        machine = where;
        return this;
    }

    Trial in(String timeUnit) {
        unit = timeUnit;
        return this;
    }

    /** The figure is an auxiliary counter, in place of the time. */
    Trial counter(String name, String counterUnit) {
        counter = name;
        unit = counterUnit;
        return this;
    }

    /** A target that is a figure, and no ratio. */
    Trial atMost(double figure) {
        limit = figure;
        return this;
    }

    Trial scaled(double factor) {
        scale = factor;
        return this;
    }

    Trial countingBytes() {
        countsBytes = true;
        return options("-prof", "gc");
    }
}
