import org.jspecify.annotations.NullMarked;

/** Promises, async/await and fork/join. */
@NullMarked
module dev.thenable.promise {
    requires transitive dev.thenable.loop;
    requires transitive io.vavr;
    requires static org.jspecify;

    exports dev.thenable.compute;
    exports dev.thenable.parallel;
    exports dev.thenable.promise;
    exports dev.thenable.promise.runtime;
    exports dev.thenable.stream;
}
