package dev.thenable.docs;

/** The reader's own variables and methods in the Javadoc of promises and computing. Compiled against, never run. */
abstract class JavadocNames extends Example {}
