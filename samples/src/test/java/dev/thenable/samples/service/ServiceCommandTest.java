package dev.thenable.samples.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class ServiceCommandTest {
    private final StringWriter out = new StringWriter();

    @Test
    void printsASummaryOfEachVersion() {
        assertThat(run("--requests=5")).as("%s", out).isZero();

        assertThat(out.toString())
                .containsSubsequence(
                        "5 requests",
                        "callbacks",
                        " 0 wrong or lost; 0 of",
                        "closed cleanly",
                        "Thenable",
                        " 0 wrong or lost; 0 of",
                        "closed cleanly",
                        "on Netty",
                        " 0 wrong or lost; 0 of",
                        "closed cleanly");
    }

    @Test
    void refusesALoadPastItsBounds() {
        assertThat(run("--at-once=501")).isEqualTo(2);

        assertThat(out.toString()).contains("--at-once is 501. Pass a number from 1 to 500.");
    }

    private int run(String... args) {
        var writer = new PrintWriter(out);
        return new CommandLine(new ServiceCommand())
                .setOut(writer)
                .setErr(writer)
                .execute(args);
    }
}
