package dev.thenable.samples;

import dev.thenable.promise.Async;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * The options and the output of {@link WordCount}.
 *
 * <p>This sample stays on threads: it is not {@code @Threadless}. A body with a thread may wait at any depth of calls,
 * as this one does inside {@link WordCount#countTree} and {@link FileTree#walk}.
 */
@Command(
        name = "wordcount",
        description = {
            "Print the most frequent words in the files under a directory.",
            "A word is a run of letters, and case is ignored. Links and unreadable or binary files are named and skipped."
        },
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class WordCountCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "DIR", description = "The directory to read, with all below it.")
    Path dir;

    @Option(names = "--top", paramLabel = "N", defaultValue = "10", description = "How many words to print.")
    int top;

    @Option(
            names = "--charset",
            paramLabel = "NAME",
            defaultValue = "UTF-8",
            description = "What the files were saved in.")
    Charset charset;

    @Option(
            names = "--concurrency",
            paramLabel = "N",
            defaultValue = "16",
            description = "How many files to work on at once.")
    int concurrency;

    @Override
    public Integer call() throws Exception {
        requirePositive("--top", top);
        requirePositive("--concurrency", concurrency);
        CommandLine cli = spec.commandLine();
        Progress progress = new Progress(
                cli.getOut(), cli.getErr(), cli.getColorScheme().ansi().enabled());
        try {
            Words words = Async.run(() -> {
                try (progress) {
                    return new WordCount(charset, progress).countTree(dir, concurrency);
                }
            });
            print(words, progress.skippedCount(), cli.getOut());
            return ExitCode.OK;
        } catch (IOException error) {
            return fail(dir + ": " + FileTree.reasonFor(error) + ". DIR must be a directory that you can read.");
        } catch (OutOfMemoryError error) {
            return fail("out of memory. Files are read whole: lower --concurrency, or raise java's -Xmx.");
        }
    }

    private void print(Words words, int skipped, PrintWriter out) {
        words.top(top).forEach(count -> out.printf("%,12d  %s%n", count.times(), count.word()));
        out.printf(
                "words: %,d  distinct: %,d  files: %,d  skipped: %,d%n",
                words.total(), words.distinct(), words.texts(), skipped);
    }

    private int fail(String message) {
        spec.commandLine().getErr().println("wordcount: " + message);
        return ExitCode.SOFTWARE;
    }

    private void requirePositive(String option, int value) {
        if (value < 1) {
            throw new ParameterException(spec.commandLine(), option + " must be at least 1, not " + value);
        }
    }
}
