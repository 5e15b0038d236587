package dev.thenable.spring;

import dev.thenable.loop.EventLoop;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Spring's log. Unlike the JDK's, which loops use by default, it stays open while the application shuts down. */
final class ApplicationLog {
    static final Log LOG = LogFactory.getLog("dev.thenable");

    private ApplicationLog() {}

    static void takeReportsOf(EventLoop loop) {
        loop.setErrorHandler(error -> LOG.error("Unhandled error on " + loop, error));
    }
}
