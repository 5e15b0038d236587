import org.jspecify.annotations.NullMarked;

/** Tasks, microtasks, timers and channel waits. Knows no promise. */
@NullMarked
@SuppressWarnings("module") // the modules that it exports to are built after it
module dev.thenable.loop {
    requires static jdk.jfr;
    requires static org.jspecify;

    exports dev.thenable.loop;
    exports dev.thenable.loop.internal.body to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.channel to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.context to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.core to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.jfr to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.owner to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.queue to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.report to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.support to
            dev.thenable.fs,
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.timer to
            dev.thenable.promise,
            dev.thenable.test;
    exports dev.thenable.loop.internal.wait to
            dev.thenable.promise,
            dev.thenable.test;
}
