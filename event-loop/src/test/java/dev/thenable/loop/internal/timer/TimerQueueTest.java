package dev.thenable.loop.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.internal.core.Loop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class TimerQueueTest {
    @Test
    void o4_timersLeaveByDeadlineThenOrderWhateverIsAddedAndRemoved() {
        Loop loop = Loop.shared();
        var random = new SplittableRandom(7);
        var queue = new TimerQueue();
        List<Timer> model = new ArrayList<>();
        for (int step = 0; step < 30_000; step++) {
            if (model.isEmpty() || random.nextInt(400) >= model.size()) {
                Timer timer = new Timer(loop.timers(), 0) {
                    @Override
                    protected void fire() {}

                    @Override
                    protected String purpose() {
                        return "";
                    }
                };
                timer.deadline = step / 10L + random.nextInt(4) * 50L;
                timer.sequence = step;
                timer.lane = (byte) random.nextInt(3);
                model.add(timer);
                model.sort(Comparator.comparingLong(each -> each.deadline));
                queue.add(timer);
            } else {
                Timer timer = model.remove(random.nextBoolean() ? 0 : random.nextInt(model.size()));
                queue.remove(timer);
                queue.remove(timer); // as after a cancel that met the timer's firing
            }
            assertThat(queue.first()).isSameAs(model.isEmpty() ? null : model.get(0));
        }
        for (Timer timer : model) {
            assertThat(queue.first()).isSameAs(timer);
            queue.remove(timer);
        }
        assertThat(queue.first()).isNull();
    }
}
