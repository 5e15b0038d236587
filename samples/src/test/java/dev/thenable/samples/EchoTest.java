package dev.thenable.samples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EchoTest {
    @Test
    void everyClientGetsItsOwnBytesBack() {
        Run run = Run.piped("echo", "--connections=50", "--trips=20");

        assertThat(run.err()).isEmpty();
        assertThat(run.out()).contains("round trips on 50 connections, every byte right");
        assertThat(run.exitCode()).isZero();
    }
}
