package dev.thenable.loop.internal.owner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnerTest {
    private final Owner first = Owner.ofStoppedWork();
    private final Owner second = Owner.ofStoppedWork();
    private final AtomicInteger told = new AtomicInteger();

    @Test
    void c4_anOwnerEndsAfterThoseThatItWaitsFor() {
        first.after(second, told::incrementAndGet);
        first.release();
        assertThat(first.hasEnded()).isFalse();
        assertThat(told).hasValue(0);
        second.release();
        assertThat(first.hasEnded()).isTrue();
        assertThat(told).hasValue(1);
    }

    @Test
    void c4_endedWorkHoldsNothingUpAndStaysEnded() {
        second.release();
        second.whenEnded(told::incrementAndGet);
        first.after(second, told::incrementAndGet);
        first.release();
        assertThat(told).hasValue(2);
        assertThat(first.hold()).isFalse();
        assertThat(first.hasEnded()).isTrue();
    }

    @Test
    void c4_anOwnerDoesNotWaitForItself() {
        first.after(first, told::incrementAndGet);
        first.release();
        assertThat(told).hasValue(1);
        assertThat(first.hasEnded()).isTrue();
    }

    @Test
    void c4_theWaitThatWouldCloseACircleGivesWay() {
        first.waitFor(second);
        second.after(first, told::incrementAndGet);
        assertThat(told).hasValue(1);
        first.release();
        assertThat(first.hasEnded()).isFalse();
        second.release();
        assertThat(first.hasEnded()).isTrue();
        assertThat(told).hasValue(1);
    }

    @Test
    void c4_aCircleMayGoThroughTheCleanupThatStartedTheWork() {
        Owner cleanup = Owner.ofCleanup(Owner.ORDINARY);
        first.waitFor(cleanup);
        Owner.ofGroup(cleanup).after(first, told::incrementAndGet);
        assertThat(told).hasValue(1);
    }

    /** So long that a search of the whole chain at each link would not end within a test's time. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void c4_aChainIsLinkedFromEitherEndWithoutSearchingIt(boolean fromTheFront) {
        List<Owner> chain = Stream.generate(Owner::ofStoppedWork).limit(200_000).toList();
        for (int i = 1; i < chain.size(); i++) {
            int link = fromTheFront ? i : chain.size() - i;
            chain.get(link - 1).waitFor(chain.get(link));
            chain.get(link - 1).release();
        }
        assertThat(chain.get(0).hasEnded()).isFalse();
        chain.get(chain.size() - 1).release();
        assertThat(chain.get(0).hasEnded()).isTrue();
    }
}
