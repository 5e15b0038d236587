package dev.thenable.promise;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/** Runs random programs, and cancels them or closes their loop at a random moment. */
class EndingPropertyTest {
    @Property(tries = 400, seed = "11", shrinking = ShrinkingMode.OFF)
    void a4_c4_l1_everythingEndsReleasesRunOnceInnermostFirstAndNoErrorIsLost(@ForAll long seed) {
        new RandomProgram(seed).runAndCheck();
    }

    @Tag("slow")
    @Property(tries = 20_000, seed = "12", shrinking = ShrinkingMode.OFF)
    void a4_c4_l1_theSameHoldsForManyMorePrograms(@ForAll long seed) {
        new RandomProgram(seed).runAndCheck();
    }
}
