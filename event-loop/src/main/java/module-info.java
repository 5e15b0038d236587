import org.jspecify.annotations.NullMarked;

/** Tasks, microtasks, timers and channel waits. Knows no promise. */
@NullMarked
@SuppressWarnings("module") // dev.thenable.promise is built after this module
module dev.thenable.loop {
    requires static org.jspecify;

    exports dev.thenable.loop;
    exports dev.thenable.loop.internal.body to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.channel to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.context to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.core to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.owner to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.queue to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.report to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.support to
            dev.thenable.promise;
    exports dev.thenable.loop.internal.timer to
            dev.thenable.promise;
}
