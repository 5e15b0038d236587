package dev.thenable.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A copy of the caller's {@link ProcessBuilder}, which may have changed by the time that another thread starts it. */
final class Command {
    private final ProcessBuilder builder;

    Command(ProcessBuilder original) {
        List<String> words = new ArrayList<>(requireNonNull(original, "command is null; pass a ProcessBuilder")
                .command());
        if (words.isEmpty()) {
            throw new IllegalArgumentException("command is empty; give the ProcessBuilder a program and its arguments");
        }
        words.forEach(word -> requireNonNull(word, "command holds a null; leave that argument out"));
        builder = new ProcessBuilder(words)
                .directory(original.directory())
                .redirectInput(original.redirectInput())
                .redirectOutput(original.redirectOutput())
                .redirectError(original.redirectError())
                .redirectErrorStream(original.redirectErrorStream());
        copyEnvironment(original.environment());
    }

    /** Copies only what differs from the JVM's, since an inherited value may have bytes that a string would lose. */
    private void copyEnvironment(Map<String, String> wanted) {
        if (wanted.equals(System.getenv())) {
            return;
        }
        Map<String, String> copy = builder.environment();
        copy.keySet().retainAll(wanted.keySet());
        wanted.forEach((name, value) -> {
            if (!value.equals(copy.get(name))) {
                copy.put(name, value);
            }
        });
    }

    /** For messages. The arguments may hold secrets. */
    String program() {
        return builder.command().get(0);
    }

    /** Blocks until the program has been loaded. */
    Process start() throws IOException {
        return builder.start();
    }

    /** Whether the standard stream of that number, from 0 to 2, is a pipe of its own to this JVM. */
    boolean isPiped(int descriptor) {
        Redirect redirect = switch (descriptor) {
            case 0 -> builder.redirectInput();
            case 1 -> builder.redirectOutput();
            default -> builder.redirectErrorStream() ? Redirect.DISCARD : builder.redirectError();
        };
        return redirect.equals(Redirect.PIPE);
    }
}
