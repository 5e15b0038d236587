package dev.thenable.samples.service;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofSeconds;

import dev.thenable.loop.EventLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Puts the same load on each version of the service, and checks every reply and every log line. */
@Command(
        name = "service",
        description =
                "Loads an HTTP service on loopback, written with callbacks, with Thenable, and with Thenable on Netty.",
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ServiceCommand implements Callable<Integer> {
    private static final Duration TIMEOUT = ofSeconds(1);
    private static final Duration GRACE = ofSeconds(30);

    private interface Version {
        Service start(Quotes.Setup setup) throws IOException;
    }

    @Spec
    CommandSpec spec;

    @Option(names = "--requests", paramLabel = "N", defaultValue = "2000", description = "Requests to each version.")
    int requests;

    @Option(names = "--at-once", paramLabel = "N", defaultValue = "200", description = "How many at a time.")
    int atOnce;

    @Override
    public Integer call() throws Exception {
        requireUpTo("--requests", requests, 100_000);
        requireUpTo("--at-once", atOnce, 500);
        spec.commandLine()
                .getOut()
                .printf("%,d requests, %,d at a time. One back-end call in ten fails or hangs.%n", requests, atOnce);
        Path basket = Files.createTempFile("basket", ".txt");
        try (EventLoop loop = EventLoop.create()) {
            Files.writeString(basket, Load.BASKET);
            boolean callbacks =
                    passes("callbacks", setup -> new Endpoint(new CallbackQuotes(setup), setup.log()), basket);
            boolean thenable =
                    passes("Thenable", setup -> new Endpoint(new ThenableQuotes(loop, setup), setup.log()), basket);
            boolean netty = passes("on Netty", NettyQuotes::start, basket);
            return callbacks && thenable && netty ? 0 : 1;
        } finally {
            Files.delete(basket);
        }
    }

    private void requireUpTo(String name, int value, int max) {
        if (value < 1 || value > max) {
            throw new ParameterException(
                    spec.commandLine(), name + " is " + value + ". Pass a number from 1 to " + max + ".");
        }
    }

    private boolean passes(String name, Version version, Path basket) throws Exception {
        AtomicInteger lines = new AtomicInteger();
        AtomicInteger strayLines = new AtomicInteger();
        Quotes.Log log = (id, customer, message) -> {
            lines.incrementAndGet();
            if (!id.equals("r" + customer)) {
                strayLines.incrementAndGet();
            }
        };
        try (var prices = FakeBackend.prices(FakeBackend::oneInTenGoesWrong);
                var discounts = FakeBackend.discounts(FakeBackend::oneInTenGoesWrong);
                var endpoint =
                        version.start(new Quotes.Setup(basket, prices.client(), discounts.client(), TIMEOUT, log))) {
            List<Reply> replies = await(new Load(endpoint.uri()).send(requests, atOnce));
            boolean drained = endpoint.drain(GRACE);
            long right = IntStream.range(0, requests)
                    .filter(customer -> replies.get(customer).equals(Load.rightAnswer(customer)))
                    .count();
            long errors = replies.stream().filter(Load::isCleanError).count();
            long bad = requests - right - errors;
            spec.commandLine()
                    .getOut()
                    .printf(
                            "%-9s  %,d right, %,d clean errors, %,d wrong or lost; %,d of %,d log lines with a wrong id; %s%n",
                            name,
                            right,
                            errors,
                            bad,
                            strayLines.get(),
                            lines.get(),
                            drained ? "closed cleanly" : "closed with work pending");
            return bad == 0 && strayLines.get() == 0 && drained;
        }
    }
}
