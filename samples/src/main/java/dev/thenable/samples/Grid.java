package dev.thenable.samples;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.thenable.compute.Problem;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import dev.thenable.promise.Threadless;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "grid", description = "Counts primes here, on two Hazelcast members, and while one of them stops.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
@Threadless
final class Grid implements Callable<Integer> {
    private static final Primes PROBLEM = new Primes(0, 3_000_000);
    private static final int LEAVES_IN_FLIGHT = 8;
    private static final Retry POLICY =
            Retry.attempts(10).backoff(ofMillis(50), ofSeconds(1)).jitter(0.5);

    @Spec
    CommandSpec spec;

    /** On the loop only, like the next. */
    private int leavesSent;

    private int attemptsLost;

    @Override
    public Integer call() throws Exception {
        PrintWriter out = spec.commandLine().getOut();
        try (Cluster cluster = new Cluster()) {
            Async.run(() -> {
                out.println("compute: " + await(Promise.compute(PROBLEM)));

                long total = await(Promise.scatter(PROBLEM, LEAVES_IN_FLIGHT, leaf -> send(cluster, leaf)));
                out.println("scatter on " + cluster.size() + " members: " + total);

                int halfWay = leavesSent + leavesSent / 2;
                total = await(Promise.scatter(PROBLEM, LEAVES_IN_FLIGHT, leaf -> {
                    Promise<Long> answer = send(cluster, leaf);
                    return leavesSent == halfWay
                            ? Promise.blocking(cluster::stopSecond).then(stopped -> answer)
                            : answer;
                }));
                out.println("scatter with a member stopped: " + total + ", after " + attemptsLost + " retries");
            });
        }
        return 0;
    }

    private Promise<Long> send(Cluster cluster, Problem<Long> leaf) {
        leavesSent++;
        return Promise.retry(POLICY, () -> cluster.submit((Primes) leaf).tapError(error -> attemptsLost++));
    }
}
