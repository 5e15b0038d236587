/** What sits behind a file descriptor, as promises. */
module dev.thenable.fs {
    requires transitive dev.thenable.promise;
    requires static org.jspecify;

    exports dev.thenable.fs;
    exports dev.thenable.io;
    exports dev.thenable.net;
    exports dev.thenable.process;
}
