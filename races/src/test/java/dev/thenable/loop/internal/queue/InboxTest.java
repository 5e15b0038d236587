package dev.thenable.loop.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.races.Explorer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The task queue by itself, where one of its arrays ends and senders race to add the next. */
class InboxTest {
    private static final int CHUNK_SIZE = 1024;

    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void o1_tasksSentAcrossTheEndOfAChunkAreTakenOnceAndInOrder() {
        explorer.explore(stage -> {
            Inbox inbox = Inbox.roomy();
            for (int i = 0; i < CHUNK_SIZE - 1; i++) {
                inbox.offer(() -> {});
                inbox.take();
            }
            List<String> taken = new ArrayList<>();

            var senders = Stream.of("a", "b")
                    .map(sender -> stage.start(
                            () -> inbox.offer(() -> taken.add(sender + 1)) && inbox.offer(() -> taken.add(sender + 2))))
                    .toList();
            while (taken.size() < 4) {
                if (inbox.size() > 0) {
                    inbox.take().run();
                } else {
                    LockSupport.parkNanos(1); // a plain spin could starve the senders
                }
            }

            for (var sender : senders) {
                assertThat(sender.get()).as("both accepted").isTrue();
            }
            assertThat(taken).containsSubsequence("a1", "a2").containsSubsequence("b1", "b2");
            assertThat(inbox.size()).isZero();
            return taken;
        });
    }
}
