package dev.thenable.spring;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Starts applications, and hears their log. */
final class Boot {
    private Boot() {}

    static SpringApplicationBuilder application(String webType, Class<?>... sources) {
        return new SpringApplicationBuilder(sources)
                .registerShutdownHook(false)
                .properties(
                        "spring.main.web-application-type=" + webType,
                        "spring.main.banner-mode=off",
                        "logging.level.root=error",
                        "logging.level.dev.thenable=warn",
                        "logging.threshold.console=off",
                        "server.address=127.0.0.1",
                        "server.port=0");
    }

    /** Call it once the application has started, since that resets the log. */
    static List<ILoggingEvent> logFromNowOn() {
        List<ILoggingEvent> events = new CopyOnWriteArrayList<>();
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                event.prepareForDeferredProcessing();
                events.add(event);
            }
        };
        appender.start();
        ((Logger) LoggerFactory.getLogger("dev.thenable")).addAppender(appender);
        return events;
    }
}
