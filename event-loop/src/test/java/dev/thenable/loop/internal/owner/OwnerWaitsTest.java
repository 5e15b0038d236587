package dev.thenable.loop.internal.owner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Waits that come too late, or are refused, leave nothing behind. */
class OwnerWaitsTest {
    private final Owner first = Owner.ofStoppedWork();
    private final Owner second = Owner.ofStoppedWork();

    @Test
    void c4_aListenerThatComesAfterTheEndIsToldAtOnce() {
        var told = new AtomicInteger();
        first.release();

        first.whenEnded(told::incrementAndGet);

        assertThat(told).hasValue(1);
    }

    @Test
    void c4_aWaitForEndedWorkIsAcceptedAndHoldsNothingUp() {
        second.release();

        assertThat(first.waitFor(second)).isTrue();

        first.release();
        assertThat(first.hasEnded()).isTrue();
    }

    @Test
    void c4_anOwnerCannotWaitForItself() {
        assertThat(first.waitFor(first)).isFalse();

        first.release();
        assertThat(first.hasEnded()).isTrue();
    }

    @Test
    void c4_bothOwnersOfARefusedCircleEndAndStayEnded() {
        first.waitFor(second);
        assertThat(second.waitFor(first)).isFalse();

        first.release();
        assertThat(first.hasEnded()).isFalse();
        second.release();

        assertThat(first.hasEnded()).isTrue();
        assertThat(second.hasEnded()).isTrue();
    }

    @Test
    void c4_aRefusedWaitIsNoPartOfALaterCircle() {
        Owner.ofStoppedWork().waitFor(first); // so that neither end of the search is a dead end at once
        first.waitFor(second);
        assertThat(second.waitFor(first)).isFalse();

        assertThat(first.waitFor(second)).isTrue();
    }
}
