package dev.thenable.loop.internal.core;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class AlarmTest {
    @Test
    void h3_itRingsAgainIfThereWasNoRoomToWakeTheLoop() throws Exception {
        var rings = new CountDownLatch(2);
        Alarm alarm = new Alarm(() -> {
            rings.countDown();
            if (rings.getCount() > 0) {
                throw new OutOfMemoryError("Java heap space");
            }
        });

        alarm.setIn(1);

        assertThat(rings.await(20, SECONDS)).isTrue();
    }
}
