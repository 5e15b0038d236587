package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.io.AsyncReader;
import dev.thenable.process.AsyncProcess;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs the commands of a file, a few at a time. A timeout or Ctrl-C stops a command with all that it has started. */
@Command(
        name = "jobs",
        description = {
            "Run the commands of a file, N at a time, with a timeout and retries for each.",
            "Each line is a script for an sh of its own, so quotes, pipes, variables and globs work as in a shell. It"
                    + " runs in the current directory with an empty input, and is done when what it started with & is"
                    + " too. Blank lines and lines that start with # are skipped. Output is prefixed with the line's"
                    + " number. The exit status is 1 if any job failed."
        },
        showDefaultValues = true)
@Threadless
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Jobs implements Callable<Integer> {
    /** Keeps the shell until its background commands have ended, so that they can be found and stopped. */
    private static final String WAIT_FOR_BACKGROUND = "trap wait EXIT; trap 'wait; exit 130' INT; ";

    private static final String OK = "ok";

    private record Job(int line, String script) {}

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The commands, one on each line.")
    Path file;

    @Option(names = "--concurrency", paramLabel = "N", defaultValue = "4", description = "How many to run at once.")
    int concurrency;

    @Option(names = "--timeout", paramLabel = "SECONDS", defaultValue = "600", description = "The limit for each try.")
    int timeoutSeconds;

    @Option(names = "--retries", paramLabel = "N", defaultValue = "0", description = "More tries for a job that fails.")
    int retries;

    @Option(names = "--charset", paramLabel = "NAME", defaultValue = "UTF-8", description = "What FILE was saved in.")
    Charset charset;

    /** On the loop only. */
    private int done;

    @Override
    public Integer call() throws Exception {
        Samples.requireBetween(spec, "--concurrency", concurrency, 1, 1_000);
        Samples.requireBetween(spec, "--timeout", timeoutSeconds, 1, Integer.MAX_VALUE);
        Samples.requireBetween(spec, "--retries", retries, 0, 1_000);
        try {
            return Async.runMain(() -> {
                List<Job> jobs = await(AsyncFiles.lines(file, charset).toList().map(Jobs::parse));
                return summarise(jobs, await(Promise.mapConcurrent(jobs, concurrency, job -> run(job, jobs.size()))));
            });
        } catch (CharacterCodingException error) {
            err().println("jobs: " + file + " is not " + charset
                    + " text. Pass --charset, such as UTF-16 or windows-1252.");
        } catch (IOException error) {
            err().println("jobs: " + file + ": " + FileTree.reasonFor(error)
                    + ". FILE must be a file that you can read.");
        }
        return ExitCode.USAGE;
    }

    private static List<Job> parse(List<String> lines) throws CharacterCodingException {
        if (lines.stream().anyMatch(line -> line.indexOf('\0') >= 0)) {
            throw new CharacterCodingException(); // UTF-16 without a byte-order mark passes for UTF-8
        }
        return IntStream.range(0, lines.size())
                .mapToObj(index -> new Job(index + 1, lines.get(index).stripLeading()))
                .filter(job -> !job.script.isEmpty() && !job.script.startsWith("#"))
                .toList();
    }

    /** Gives {@link #OK}, or what went wrong in the last try. */
    private Promise<String> run(Job job, int total) {
        return async(() -> {
            String outcome = await(tryOnce(job));
            for (int retry = 1; retry <= retries && !outcome.equals(OK) && !Async.isCancelled(); retry++) {
                print(out(), job, outcome + ", retry " + retry + " of " + retries);
                outcome = await(tryOnce(job));
            }
            print(out(), job, outcome + " (" + ++done + " of " + total + " done)");
            return outcome;
        });
    }

    /** The timeout is inside the {@code using}, so that a try's processes have ended before the next try begins. */
    private Promise<String> tryOnce(Job job) {
        return Promise.using(
                        AsyncProcess.start(new ProcessBuilder("sh")),
                        shell -> follow(job, shell).timeout(Duration.ofSeconds(timeoutSeconds)),
                        AsyncProcess::closeAsync)
                .map(code -> code == 0 ? OK : "exit code " + code)
                .catchError(TimeoutException.class, late -> "timed out after " + timeoutSeconds + " s")
                .catchError(IOException.class, error -> "error: " + error.getMessage());
    }

    /** The script goes in as input, since an argument would lose each letter that the JVM's locale lacks. */
    private Promise<Integer> follow(Job job, AsyncProcess shell) {
        return shell.write(UTF_8.encode(WAIT_FOR_BACKGROUND + job.script + "\n"))
                .then(written -> shell.closeInput())
                .then(closed -> Promise.gather(relay(job, shell.stdout(), out()), relay(job, shell.stderr(), err())))
                .then(relayed -> shell.exit());
    }

    private static Promise<?> relay(Job job, AsyncReader from, PrintWriter to) {
        return from.lines(UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE))
                .forEach(line -> print(to, job, "| " + line));
    }

    private static void print(PrintWriter to, Job job, String text) {
        to.println("[" + job.line + "] " + text);
    }

    private int summarise(List<Job> jobs, List<String> outcomes) {
        int failed = 0;
        for (int i = 0; i < jobs.size(); i++) {
            if (!outcomes.get(i).equals(OK)) {
                failed++;
                out().println("line " + jobs.get(i).line + ", " + outcomes.get(i) + ": " + jobs.get(i).script);
            }
        }
        out().println("jobs: " + jobs.size() + "  ok: " + (jobs.size() - failed) + "  failed: " + failed);
        return failed == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private PrintWriter out() {
        return spec.commandLine().getOut();
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
