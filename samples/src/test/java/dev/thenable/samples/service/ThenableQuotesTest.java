package dev.thenable.samples.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.LoopStats;
import dev.thenable.testing.LoopExtension;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThenableQuotesTest extends QuotesContract {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @Override
    Quotes create(Quotes.Setup setup) {
        return new ThenableQuotes(test.loop(), setup);
    }

    @Override
    void assertNothingPending() {
        assertThat(test.loop().stats())
                .extracting(
                        LoopStats::queuedTasks, LoopStats::timers, LoopStats::channelWaits, LoopStats::suspendedBodies)
                .containsOnly(0);
    }
}
