package dev.thenable.compiler;

import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import dev.thenable.compiler.CallGraph.Call;
import dev.thenable.compiler.CallGraph.Code;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;

/**
 * Refuses a body's call of a method or constructor of the same compilation that waits, itself or through others (W3).
 * If only some of the overrides that the call may run wait, it warns.
 */
final class WaitingMethods {
    private final CallGraph graph;
    private final Set<Code> waits = new HashSet<>();
    private final Set<Code> emits = new HashSet<>();
    private final List<CallInBody> callsInBodies = new ArrayList<>();

    private record CallInBody(Source source, Tree tree, Call call, boolean closes, boolean suppressed) {}

    WaitingMethods(ProcessingEnvironment javac) {
        this.graph = new CallGraph(javac);
    }

    void add(Source source, TreePath type, boolean threadless) {
        graph.add(source, type, (path, code) -> {
            if (source.isWait(path)) {
                waits.add(code);
                if (Library.is(source.callee(path), Library.EMITTER, "emit")) {
                    emits.add(code);
                }
            } else if (threadless && !(path.getLeaf() instanceof MemberReferenceTree)) {
                for (Call call : graph.callsAt(source, path)) {
                    if (source.isInBody(path)) {
                        callsInBodies.add(new CallInBody(
                                source, path.getLeaf(), call, Source.isResource(path), source.isSuppressed(path)));
                    }
                }
            }
        });
    }

    /** Call it once every type has been added. */
    void report() {
        Set<Code> reached = reachedFromBodies();
        Set<Code> sure = withCallers(waits, reached, this::mustRun);
        Set<Code> possible = withCallers(waits, reached, this::mayRun);
        Set<Code> emitting = withCallers(emits, reached, this::mayRun);
        for (CallInBody site : callsInBodies) {
            if (mustRun(site.call, sure)) {
                site.source.error(site.tree, messageFor(site, " waits", emitting));
            } else if (mayRun(site.call, possible) && !site.suppressed) {
                site.source.warn(site.tree, messageFor(site, " may run an override that waits", emitting));
            }
        }
    }

    private boolean mustRun(Call call, Set<Code> code) {
        return mayRun(call, code) && graph.seesAllTargetsOf(call) && code.containsAll(graph.targetsOf(call));
    }

    private boolean mayRun(Call call, Set<Code> code) {
        return graph.targetsOf(call).stream().anyMatch(code::contains);
    }

    private Set<Code> reachedFromBodies() {
        Set<Code> reached = new HashSet<>();
        Deque<Call> calls = new ArrayDeque<>();
        callsInBodies.forEach(site -> calls.add(site.call));
        while (!calls.isEmpty()) {
            for (Code target : graph.targetsOf(calls.remove())) {
                if (reached.add(target)) {
                    calls.addAll(target.calls);
                }
            }
        }
        return reached;
    }

    private static Set<Code> withCallers(Set<Code> start, Set<Code> candidates, BiPredicate<Call, Set<Code>> runs) {
        Set<Code> found = new HashSet<>(start);
        int before;
        do {
            before = found.size();
            for (Code code : candidates) {
                if (!found.contains(code) && code.calls.stream().anyMatch(call -> runs.test(call, found))) {
                    found.add(code);
                }
            }
        } while (found.size() > before);
        return found;
    }

    private String messageFor(CallInBody site, String verb, Set<Code> emitting) {
        Element callee = site.call.callee();
        boolean constructs = callee.getKind() == ElementKind.CONSTRUCTOR;
        String problem = (constructs ? "This constructor" : callee.getSimpleName() + "()") + verb
                + ", and a threadless body can suspend only in its own lambda. ";
        if (mayRun(site.call, emitting)) {
            return problem + "Only the generator's body may emit, so make the method return its items as an"
                    + " AsyncStream, and write for (var item : items.awaitEach()) out.emit(item) here.";
        } else if (constructs) {
            return problem + "Await the value first, and pass it in.";
        } else if (site.closes && callee.getSimpleName().contentEquals("close")) {
            return problem + "Close it with a method that returns async(() -> ...), and await that in finally.";
        }
        return problem + "Make the method return async(() -> ...), and await that here.";
    }
}
