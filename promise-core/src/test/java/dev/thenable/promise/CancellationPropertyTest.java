package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.GraphNode.Kind;
import dev.thenable.promise.internal.kernel.UnwantedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Builds random graphs of shared promises, then settles and cancels them in random order. */
class CancellationPropertyTest {
    /** Inputs are picked among the earlier nodes, modulo their number, so a shrunk list is still a graph. */
    record Spec(Kind kind, int first, int second, boolean watched) {}

    enum Action {
        RESOLVE,
        REJECT,
        CANCEL,
        TICK,
        ADVANCE
    }

    record Move(Action action, int target) {}

    @Provide
    Arbitrary<List<Spec>> graphs() {
        Arbitrary<Kind> kinds = Arbitraries.frequencyOf(
                net.jqwik.api.Tuple.of(1, Arbitraries.just(Kind.HOOKED_RESOLVER)),
                net.jqwik.api.Tuple.of(6, Arbitraries.of(Kind.class)));
        return Combinators.combine(
                        kinds,
                        picks(),
                        picks(),
                        Arbitraries.of(0, 1, 2, 3, 4, 5).map(die -> die == 5))
                .as(Spec::new)
                .list()
                .ofMinSize(1)
                .ofMaxSize(16);
    }

    @Provide
    Arbitrary<List<Move>> moves() {
        return Combinators.combine(Arbitraries.of(Action.class), picks())
                .as(Move::new)
                .list()
                .ofMaxSize(40);
    }

    private static Arbitrary<Integer> picks() {
        return Arbitraries.of(IntStream.range(0, 48).boxed().toList());
    }

    @Property(tries = 1000, seed = "3")
    void c2_c4_handlersRunAtMostOnceCleanupsOnceAndNothingWantedIsCancelled(
            @ForAll("graphs") List<Spec> specs, @ForAll("moves") List<Move> moves) {
        Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
        try (EventLoop loop =
                EventLoop.builder().virtualTime().stallThreshold(PATIENCE).build()) {
            loop.setErrorHandler(reports::add);
            async(loop, () -> {
                        List<GraphNode> graph = build(specs);
                        for (Move move : moves) {
                            play(move, graph);
                        }
                        graph.forEach(node -> node.resolver.resolve("at last"));
                        advance(graph);
                        graph.forEach(CancellationPropertyTest::assertFinished);
                        assertThat(loop.stats().timers()).as("timers").isZero();
                        assertThat(loop.stats().suspendedBodies()).as("bodies").isZero();
                    })
                    .join();
        }
        // The graph's own errors may go unhandled (E3, E4). Any other is the library's.
        assertThat(reports)
                .allSatisfy(
                        report -> assertThat(report instanceof UnhandledRejectionException ? report.getCause() : report)
                                .isInstanceOfAny(
                                        IOException.class,
                                        TimeoutException.class,
                                        AggregateException.class,
                                        UnwantedException.class));
    }

    private static List<GraphNode> build(List<Spec> specs) {
        List<GraphNode> graph = new ArrayList<>(List.of(new GraphNode(0, Kind.HOOKED_RESOLVER)));
        for (Spec spec : specs) {
            GraphNode node = spec.kind() == Kind.HOOKED_RESOLVER || spec.kind() == Kind.PLAIN_RESOLVER
                    ? new GraphNode(graph.size(), spec.kind())
                    : new GraphNode(graph.size(), spec.kind(), pick(graph, spec.first()), pick(graph, spec.second()));
            if (spec.watched()) {
                node.watch();
            }
            graph.add(node);
        }
        return graph;
    }

    private static GraphNode pick(List<GraphNode> nodes, int index) {
        return nodes.get(index % nodes.size());
    }

    private static void play(Move move, List<GraphNode> graph) throws Exception {
        Resolver<String> resolver =
                pick(graph.stream().filter(node -> node.inputs.isEmpty()).toList(), move.target()).resolver;
        switch (move.action()) {
            case RESOLVE -> resolver.resolve("value");
            case REJECT -> resolver.reject(new IOException("boom"));
            case CANCEL -> cancel(pick(graph, move.target()), graph);
            case TICK -> await(Promise.resolve());
            case ADVANCE -> advance(graph);
        }
    }

    private static void advance(List<GraphNode> graph) throws Exception {
        await(Promise.sleep(ofMillis(1)));
        graph.forEach(node -> node.turned = node.handlerRuns > 0);
    }

    /** No handler runs inside {@code cancel} (T2), so whatever else settles during it was cancelled under C2. */
    private static void cancel(GraphNode target, List<GraphNode> graph) {
        List<GraphNode> pending = graph.stream().filter(GraphNode::isPending).toList();
        assertThat(target.promise.cancel()).as("cancel of %s", target).isEqualTo(pending.contains(target));
        List<GraphNode> stopped =
                pending.stream().filter(node -> !node.isPending()).toList();
        for (GraphNode node : pending) {
            boolean mayStop = !node.watched
                    && !node.isExemptFromC2()
                    && graph.stream().noneMatch(other -> other.surelyConsumes(node));
            boolean mustStop = mayStop
                    && graph.stream().noneMatch(other -> other.mayConsume(node))
                    && stopped.stream().anyMatch(other -> other.kind != Kind.SHIELD && other.inputs.contains(node));
            if (node == target || mustStop) {
                assertThat(node.isCancelled())
                        .as("%s is cancelled with %s in %s", node, target, graph)
                        .isTrue();
            } else if (!mayStop && !node.mayShowItsSource(graph)) {
                assertThat(node.isPending())
                        .as("%s outlives %s in %s", node, target, graph)
                        .isTrue();
            }
        }
    }

    private static void assertFinished(GraphNode node) {
        assertThat(node.isPending()).as("%s is pending", node).isFalse();
        assertThat(node.handlerRuns).as("handler runs of %s", node).isLessThanOrEqualTo(1);
        assertThat(node.cleanupRuns).as("cleanup runs of %s", node).isEqualTo(node.cleanupsDue());
        assertThat(node.callbackRuns).as("callback runs of %s", node).isEqualTo(node.watched ? 1 : 0);
        if (node.watched && !node.mayComeLate && node.isCancelled()) {
            // Covers the withdrawals that no move makes directly, such as a timeout's.
            assertThat(node.promise.exceptionNow())
                    .as("error of watched %s", node)
                    .isNotInstanceOf(UnwantedException.class);
        }
    }
}
