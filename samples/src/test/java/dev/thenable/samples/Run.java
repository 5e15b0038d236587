package dev.thenable.samples;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Help;
import picocli.CommandLine.Help.Ansi;

/** What a user sees after running the jar with some arguments. */
record Run(int exitCode, String out, String err) {
    static Run piped(Object... args) {
        return of(Ansi.OFF, args);
    }

    static Run onTerminal(Object... args) {
        return of(Ansi.ON, args);
    }

    private static Run of(Ansi ansi, Object[] args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = Samples.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .setColorScheme(Help.defaultColorScheme(ansi))
                .execute(Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Run(exitCode, out.toString(), err.toString());
    }

    /** The lines of standard output, without the spaces that align them. */
    List<String> lines() {
        return out.lines().map(line -> line.strip().replaceAll(" +", " ")).toList();
    }
}
