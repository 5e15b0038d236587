package dev.thenable.loop.internal.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

@Name("dev.thenable.Report")
@Label("Report")
@Description("An error went to an event loop's error handler")
final class ReportEvent extends LoopEvent {
    @Label("Error Class")
    @Nullable
    Class<?> errorClass;

    @Label("Message")
    @Nullable
    String message;

    @Label("Cause")
    @Nullable
    String cause;

    @Label("Stack")
    @Description("That of the cause, if the error has none of its own")
    @Nullable
    String stack;

    static void emit(String loop, Throwable error) {
        var event = new ReportEvent();
        if (event.isEnabled()) {
            Throwable cause = error.getCause();
            StackTraceElement[] own = error.getStackTrace();
            event.loop = loop;
            event.errorClass = error.getClass();
            event.message = error.getMessage();
            event.cause = cause == null ? null : cause.toString();
            event.stack = textOf(own.length == 0 && cause != null ? cause.getStackTrace() : own);
            event.commit();
        }
    }
}
