package dev.thenable.promise;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/**
 * Runs random programs, and cancels them, closes their loop or shuts its host down at a random moment. Everything must
 * end, innermost first, and each resource, item and error must be accounted for exactly once. A graceful
 * close that answers true has run every handler, and it does answer true once all has settled.
 */
class EndingPropertyTest {
    @Property(tries = 600, seed = "11", shrinking = ShrinkingMode.OFF)
    void a3_a4_a7_c4_c5_e3_l1_everythingEndsInnermostFirstAndNothingIsLostOrSeenTwice(@ForAll long seed) {
        ProgramRun.checkInVirtualTime(seed);
    }

    @Property(tries = 150, seed = "13", shrinking = ShrinkingMode.OFF)
    void h3_h5_theSameHoldsOnAHostThatMayShutDown(@ForAll long seed) {
        ProgramRun.checkOnAHost(seed);
    }

    @Tag("slow")
    @Property(tries = 20_000, seed = "12", shrinking = ShrinkingMode.OFF)
    void a3_a4_a7_c4_c5_e3_l1_theSameHoldsForManyMorePrograms(@ForAll long seed) {
        ProgramRun.checkInVirtualTime(seed);
    }

    @Tag("slow")
    @Property(tries = 5_000, seed = "14", shrinking = ShrinkingMode.OFF)
    void h3_h5_theSameHoldsForManyMoreProgramsOnAHost(@ForAll long seed) {
        ProgramRun.checkOnAHost(seed);
    }
}
