package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.promise.internal.kernel.AwaitedWork;
import dev.thenable.promise.internal.kernel.PromiseWait;
import dev.thenable.promise.internal.kernel.Stacks;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A live body, among its loop's waits. */
final class BodyWait extends PromiseWait implements LiveBody {
    private final Body<?> body;

    BodyWait(Body<?> body) {
        super(body);
        this.body = body;
    }

    @Override
    public Owner owner() {
        return body.owner();
    }

    @Override
    protected void claimNeededWork(Set<Object> visited) {
        if (kind() == Kind.CLEANUP) {
            AwaitedWork.adopt(body, owner(), visited);
        }
    }

    @Override
    protected void abandon() {
        body.stopping().abandon();
    }

    @Override
    public @Nullable BodyThread thread() {
        return body.thread();
    }

    @Override
    public boolean isRunning() {
        return body.isRunning();
    }

    @Override
    public StackTraceElement[] stack() {
        return body.stack();
    }

    @Override
    protected void describe(Dump dump) {
        Lines lines = dump.section(Lines.class, Lines::new);
        if (isRunning()) {
            lines.running.add(stack());
        } else {
            lines.suspended.add(
                    Arrays.stream(stack()).dropWhile(BodyWait::isParking).toArray(StackTraceElement[]::new));
        }
    }

    private static boolean isParking(StackTraceElement frame) {
        return "java.base".equals(frame.getModuleName())
                || frame.getClassName().startsWith(LiveBody.class.getPackageName());
    }

    private static final class Lines implements Dump.Section {
        final Stacks running = new Stacks("running body");
        final Stacks suspended = new Stacks("suspended body");

        @Override
        public List<String> lines() {
            return Stream.concat(running.lines().stream(), suspended.lines().stream())
                    .toList();
        }
    }
}
