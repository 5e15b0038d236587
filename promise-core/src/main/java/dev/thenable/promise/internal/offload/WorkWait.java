package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.support.Tally;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.promise.internal.kernel.PromiseWait;
import dev.thenable.promise.internal.kernel.Stacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Offloaded work, among its loop's waits. */
final class WorkWait extends PromiseWait {
    private final Offloaded<?> work;

    /** What cleanup starts, such as closing a connection, is finished even if that cleanup does not wait for it. */
    boolean letFinish = Context.owner().isCleanup();

    WorkWait(Offloaded<?> work) {
        super(work);
        this.work = work;
    }

    @Override
    protected void cutShort() {
        if (!(kind() == Kind.WORK && (letFinish || work.isShielded()))) {
            super.cutShort();
        }
    }

    @Override
    protected void abandon() {}

    @Override
    protected void describe(Dump dump) {
        dump.section(Lines.class, Lines::new).add(work);
    }

    /** What no thread is doing is queued. */
    private static final class Lines implements Dump.Section {
        private final Map<Offloaded<?>, List<Thread>> threads = Workers.byWork();
        private final Map<String, Stacks> running = new TreeMap<>();
        private long queued;

        void add(Offloaded<?> work) {
            List<Thread> atWork = threads.getOrDefault(work, List.of());
            queued += atWork.isEmpty() ? 1 : 0;
            atWork.forEach(
                    thread -> running.computeIfAbsent(work.kind(), kind -> new Stacks("running " + kind + " work"))
                            .add(thread.getStackTrace()));
        }

        @Override
        public List<String> lines() {
            List<String> lines = new ArrayList<>();
            running.values().forEach(stacks -> lines.addAll(stacks.lines()));
            if (queued > 0) {
                lines.add(Tally.times(queued, "queued blocking or compute work"));
            }
            return lines;
        }
    }
}
