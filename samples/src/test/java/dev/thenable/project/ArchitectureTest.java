package dev.thenable.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void noPackagesDependOnEachOtherInACycle() {
        slices().matching("dev.thenable.(**)").should().beFreeOfCycles().check(Library.CLASSES);
    }

    @Test
    void streamsFilesAndSocketsUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.thenable.stream", "dev.thenable.fs", "dev.thenable.net")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.thenable.loop.internal")
                .check(Library.CLASSES);
    }
}
