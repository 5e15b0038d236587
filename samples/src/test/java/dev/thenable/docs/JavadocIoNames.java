package dev.thenable.docs;

import dev.thenable.io.AsyncReader;
import java.io.InputStream;
import java.util.Set;

/** The reader's own variables and methods in the Javadoc of loops, streams and I/O. Compiled against, never run. */
abstract class JavadocIoNames extends Example {
    /** The packages that {@link JavadocTest} leaves out. */
    static final Set<String> UNCHECKED = Set.of(
            "dev.thenable.loop", "dev.thenable.stream", "dev.thenable.fs", "dev.thenable.net", "dev.thenable.process");

    InputStream in;
    AsyncReader reader;
}
