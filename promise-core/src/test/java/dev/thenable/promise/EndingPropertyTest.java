package dev.thenable.promise;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/** Runs random programs, and cancels them closes their loop or shuts its host down at a random moment. */
class EndingPropertyTest {
    @Property(tries = 300, seed = "11", shrinking = ShrinkingMode.OFF)
    void a4_c4_l1_everythingEndsReleasesRunOnceInnermostFirstAndNoErrorIsLost(@ForAll long seed) {
        RandomProgram.checkInVirtualTime(seed);
    }

    @Property(tries = 100, seed = "13", shrinking = ShrinkingMode.OFF)
    void h3_h5_theSameHoldsOnAHostThatMayShutDown(@ForAll long seed) throws InterruptedException {
        RandomProgram.checkOnAHost(seed);
    }

    @Tag("slow")
    @Property(tries = 20_000, seed = "12", shrinking = ShrinkingMode.OFF)
    void a4_c4_l1_theSameHoldsForManyMorePrograms(@ForAll long seed) {
        RandomProgram.checkInVirtualTime(seed);
    }

    @Tag("slow")
    @Property(tries = 5_000, seed = "14", shrinking = ShrinkingMode.OFF)
    void h3_h5_theSameHoldsForManyMoreProgramsOnAHost(@ForAll long seed) throws InterruptedException {
        RandomProgram.checkOnAHost(seed);
    }
}
