package dev.thenable.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.samples.service.ServiceCommand;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The jar's entry point. Each sample is a subcommand. */
@Command(
        name = "thenable-samples",
        description = "Programs that show Thenable at work. With no command, runs the tour.",
        subcommands = {
            Tour.class,
            WordCountCommand.class,
            MergeSort.class,
            Queens.class,
            Grid.class,
            Echo.class,
            Chat.class,
            Jobs.class,
            ServiceCommand.class,
            Million.class
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Samples implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        // With no locale set, as in most containers, the default would print every accented letter as "?".
        var out = new PrintWriter(System.out, /* autoFlush= */ true, UTF_8);
        System.exit(commandLine().setOut(out).execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Samples()).setExpandAtFiles(false); // a path may start with @
    }

    static void requireBetween(CommandSpec command, String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), name + " is " + value + ". Pass a number from " + min + " to " + max + ".");
        }
    }

    @Override
    public Integer call() {
        return spec.commandLine().execute("tour");
    }
}
