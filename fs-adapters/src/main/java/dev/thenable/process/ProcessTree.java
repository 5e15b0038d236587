package dev.thenable.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Stops a process and its descendants (N4). It signals through handles, because {@link Process#destroy} also closes the
 * pipes, and blocks while one is being written.
 */
final class ProcessTree {
    private static final long GRACE_NANOS = SECONDS.toNanos(2);
    private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(1);
    private static final long MAX_PAUSE_NANOS = MILLISECONDS.toNanos(50);

    private final Process root;

    /** Null off Linux, or if the process had exited at once. */
    private final @Nullable ProcEntry rootEntry;

    /** Descendants inherit them, so they are how one is known once its parent has exited. */
    private final Set<String> pipes;

    /** Parents come before their children, so that none sees a child end and starts the next. The stopping thread's. */
    private final Set<ProcessHandle> running = new LinkedHashSet<>();

    /** Those that may not be killed. The stopping thread's. */
    private final Set<ProcessHandle> refusing = new LinkedHashSet<>();

    /** Notes the pipes of the process, which it shows only while it runs. */
    ProcessTree(Process root, Command command) {
        this.root = root;
        rootEntry = ProcEntry.of(root.pid());
        Set<String> shown = rootEntry == null ? Set.of() : rootEntry.readPipes(command::isPiped);
        pipes = root.toHandle().isAlive() ? shown : Set.of(); // or its number may have been another's
        running.add(root.toHandle());
    }

    /** Blocks until they have ended. */
    void stop() throws IOException {
        try {
            if (findRunning()) {
                askAndThenKill();
            }
        } finally {
            running.forEach(ProcessHandle::destroyForcibly); // none is left, unless the search has failed
        }
        if (!refusing.isEmpty()) {
            throw new IOException("Process " + refusing + " may not be killed, and is still running. Probably it has"
                    + " changed its user, as under sudo: stop it as that user.");
        }
    }

    /** The grace begins with the first signal, so that a slow search uses none of it up (N4). */
    private void askAndThenKill() {
        running.forEach(ProcessHandle::destroy);
        long deadline = System.nanoTime() + GRACE_NANOS;
        awaitEnd(deadline);
        // One may start another just before it is signalled, so the search goes on until it finds none.
        while (findRunning()) {
            if (System.nanoTime() - deadline < 0) {
                running.forEach(ProcessHandle::destroy);
                awaitEnd(deadline);
            } else {
                killRunning();
                awaitEnd(System.nanoTime() + GRACE_NANOS);
            }
        }
    }

    /** A parent's end hides its descendants, so they are listed before any signal, and remembered. */
    private boolean findRunning() {
        running.removeIf(this::hasEnded);
        ProcessTable table = ProcessTable.now(); // second, or the child of one that ends in between would be missed
        if (table.isEmpty()) {
            List.copyOf(running).forEach(member -> member.descendants().forEach(running::add));
        } else {
            membersIn(table).forEach(pid -> ProcessHandle.of(pid).ifPresent(running::add));
        }
        running.removeAll(refusing);
        return !running.isEmpty();
    }

    private Set<Long> membersIn(ProcessTable table) {
        Set<Long> known = running.stream().map(ProcessHandle::pid).collect(toSet());
        Set<Long> found = table.descendantsOf(known);
        if (rootEntry != null && !pipes.isEmpty()) {
            known.addAll(found);
            List<Long> strays = table.straysOf(rootEntry, pipes, known);
            found.addAll(strays);
            found.addAll(table.descendantsOf(strays));
        }
        return found;
    }

    private void killRunning() {
        List<ProcessHandle> members = new ArrayList<>(running);
        members.removeIf(member -> member.destroyForcibly() || hasExited(member));
        refusing.addAll(members);
        members.forEach(running::remove);
    }

    /** The JDK can only poll for the end of a process that is not its child, and does so 300 ms apart. */
    private void awaitEnd(long deadline) {
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
            long left = deadline - System.nanoTime();
            if (left <= 0 || running.isEmpty()) {
                return;
            }
            Thread.interrupted(); // A cancel asks for what is being done already, and would end every pause at once.
            LockSupport.parkNanos(Math.min(pause, left));
            running.removeIf(this::hasEnded);
        }
    }

    /** The root has ended once the JDK has its exit code. */
    private boolean hasEnded(ProcessHandle member) {
        return member.equals(root.toHandle()) ? !root.isAlive() : hasExited(member);
    }

    /** An orphan stays a zombie for good in a container whose first process collects none. */
    private static boolean hasExited(ProcessHandle member) {
        ProcEntry entry = ProcEntry.of(member.pid());
        return (entry != null && entry.isZombie) || !member.isAlive();
    }
}
