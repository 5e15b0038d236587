package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One promise of a random graph, with counts of what ran and a model of whom it consumes. For one loop only. */
final class GraphNode {
    enum Kind {
        HOOKED_RESOLVER,
        PLAIN_RESOLVER,
        MAP,
        CATCH,
        AND_FINALLY,
        SHIELD,
        TIMEOUT,
        GATHER,
        ALL_SETTLED,
        RACE,
        ANY,
        THEN,
        CATCH_THEN,
        FINALLY_THEN,
        USING,
        BODY
    }

    /** These turn to their second input only once the first has settled. */
    private static final Set<Kind> SEQUENTIAL =
            Set.of(Kind.THEN, Kind.CATCH_THEN, Kind.FINALLY_THEN, Kind.USING, Kind.BODY);

    private static final Set<Kind> COMBINATORS = Set.of(Kind.GATHER, Kind.ALL_SETTLED, Kind.RACE, Kind.ANY);

    final Kind kind;
    final Promise<?> promise;
    final Resolver<String> resolver = Promise.resolver();

    /** What it waits on from the start. */
    final List<GraphNode> inputs;

    /** What it waits on once its handler has run. */
    final List<GraphNode> laterInputs;

    /** Whether it, or anything upstream, can come late to a promise that C2 has cancelled already. */
    final boolean mayComeLate;

    /** Whether a callback that never withdraws is waiting on it. */
    boolean watched;

    /** Whether its handler has run and the ticks that attach it to its later input have too. */
    boolean turned;

    int handlerRuns;
    int cleanupRuns;
    int callbackRuns;

    private final int id;

    GraphNode(int id, Kind kind) {
        this.id = id;
        this.kind = kind;
        inputs = List.of();
        laterInputs = List.of();
        mayComeLate = false;
        promise = resolver.promise();
        if (kind == Kind.HOOKED_RESOLVER) {
            resolver.onCancel(() -> cleanupRuns++);
        }
    }

    GraphNode(int id, Kind kind, GraphNode first, GraphNode second) {
        this.id = id;
        this.kind = kind;
        inputs = COMBINATORS.contains(kind) ? List.of(first, second) : List.of(first);
        laterInputs = SEQUENTIAL.contains(kind) ? List.of(second) : List.of();
        mayComeLate = !laterInputs.isEmpty() || inputs.stream().anyMatch(input -> input.mayComeLate);
        promise = derive(first.promise, second.promise);
    }

    private Promise<?> derive(Promise<?> first, Promise<?> second) {
        List<Promise<?>> both = List.of(first, second);
        return switch (kind) {
            case MAP -> first.map(value -> handle("mapped"));
            case CATCH -> widen(first).catchError(error -> handle("caught"));
            case AND_FINALLY -> first.andFinally(() -> cleanupRuns++);
            case SHIELD -> first.shield();
            // The half keeps a deadline from tying with the driver's whole milliseconds.
            case TIMEOUT -> first.timeout(ofMillis(id % 4).plusNanos(500_000));
            case GATHER -> Promise.gather(both);
            case ALL_SETTLED -> Promise.allSettled(both);
            case RACE -> Promise.race(both);
            case ANY -> Promise.any(both);
            case THEN -> first.then(value -> handle(second));
            case CATCH_THEN -> widen(first).catchThen(error -> handle(second));
            case FINALLY_THEN -> first.finallyThen(() -> cleanUp(handle(second)));
            case USING -> Promise.using(first, resource -> handle(second), resource -> cleanUp(Promise.resolve()));
            case BODY ->
                async(() -> {
                    try {
                        await(first);
                        return await(handle(second));
                    } finally {
                        cleanupRuns++;
                    }
                });
            case HOOKED_RESOLVER, PLAIN_RESOLVER -> throw new IllegalArgumentException(kind + " has no inputs");
        };
    }

    @SuppressWarnings("unchecked") // a promise is only read from
    private static Promise<Object> widen(Promise<?> promise) {
        return (Promise<Object>) promise;
    }

    private <T> T handle(T result) {
        handlerRuns++;
        return result;
    }

    private <T> T cleanUp(T result) {
        cleanupRuns++;
        return result;
    }

    void watch() {
        watched = true;
        promise.onSettled((value, error) -> callbackRuns++);
    }

    boolean isPending() {
        return promise.state() == Promise.State.PENDING;
    }

    boolean isCancelled() {
        return promise.state() == Promise.State.CANCELLED;
    }

    boolean isExemptFromC2() {
        return kind == Kind.SHIELD || kind == Kind.PLAIN_RESOLVER;
    }

    /** A shield that nobody waits on is not attached, and shows its source's outcome without a tick (C2). */
    boolean mayShowItsSource(List<GraphNode> graph) {
        return kind == Kind.SHIELD
                && !inputs.get(0).isPending()
                && !watched
                && graph.stream().noneMatch(other -> other.kind != Kind.SHIELD && other.surelyConsumes(this));
    }

    /** An acquire (C5) and a cleanup (C4) are waited on even by a promise that has been cancelled. */
    boolean surelyConsumes(GraphNode other) {
        return (inputs.contains(other) && (isPending() || kind == Kind.USING))
                || (turned && laterInputs.contains(other) && (isPending() || kind == Kind.FINALLY_THEN));
    }

    boolean mayConsume(GraphNode other) {
        return surelyConsumes(other) || (handlerRuns > 0 && laterInputs.contains(other));
    }

    /** Once everything has settled. */
    int cleanupsDue() {
        return switch (kind) {
            case AND_FINALLY, FINALLY_THEN, BODY -> 1;
            case HOOKED_RESOLVER -> isCancelled() ? 1 : 0;
            case USING -> inputs.get(0).promise.state() == Promise.State.FULFILLED ? 1 : 0;
            default -> 0;
        };
    }

    @Override
    public String toString() {
        return id + ":" + kind
                + Stream.concat(inputs.stream(), laterInputs.stream())
                        .map(input -> input.id)
                        .toList();
    }
}
