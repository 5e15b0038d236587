/** Tests of async code as straight code, on JUnit 5 or 6. */
module dev.thenable.test {
    requires transitive dev.thenable.promise;
    requires transitive org.junit.jupiter.api;
    requires static org.jspecify;

    exports dev.thenable.test;

    opens dev.thenable.test to
            org.junit.platform.commons;
}
