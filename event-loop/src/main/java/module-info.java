import org.jspecify.annotations.NullMarked;

/** Tasks, microtasks, timers and coroutine turns. Knows no promise. */
@NullMarked
@SuppressWarnings("module") // dev.thenable.promise is built after this module
module dev.thenable.loop {
    requires static transitive org.jspecify;

    exports dev.thenable.loop;
    exports dev.thenable.loop.internal to
            dev.thenable.promise;
}
