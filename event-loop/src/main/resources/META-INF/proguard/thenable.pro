# Keep rules for ProGuard and R8. They cover all of Thenable's libraries, each of which depends on this jar.

# Atomic updates find their fields by name, and so does Flight Recorder.
-keepclassmembers class dev.thenable.**.internal.** {
    <fields>;
}

# Dumps and stack traces tell the library's frames from the program's by class name.
-keepnames class dev.thenable.**

# Loaded by name, for its initialiser.
-keep class dev.thenable.loop.EventLoop

# Called through method handles.
-keepclassmembers,includedescriptorclasses class dev.thenable.**.UnhandledRejectionException, dev.thenable.**.AsyncReader {
    <init>(...);
}
