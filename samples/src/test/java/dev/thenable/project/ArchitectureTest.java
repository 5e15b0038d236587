package dev.thenable.project;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import dev.thenable.loop.internal.support.Threads;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** The sealed {@code Promise} and its machinery must name each other, so that one way back is left out. */
    @Test
    void noPackagesDependOnEachOtherInACycle() {
        slices().matching("dev.thenable.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(
                        resideInAnyPackage("dev.thenable.promise.internal..", "dev.thenable.promise.runtime"),
                        resideInAPackage("dev.thenable.promise"))
                .check(Library.CLASSES);
    }

    @Test
    void thePromiseAndStreamPackagesHoldPublicTypesAlone() {
        classes()
                .that()
                .resideInAnyPackage("dev.thenable.promise", "dev.thenable.stream")
                .and()
                .areTopLevelClasses()
                .and()
                .doNotHaveSimpleName("package-info")
                .should()
                .bePublic()
                .check(Library.CLASSES);
    }

    @Test
    void filesSocketsAndProcessesUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.thenable.fs..", "dev.thenable.net..", "dev.thenable.io..", "dev.thenable.process..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("dev.thenable.loop.internal..", "dev.thenable.promise.internal..")
                                .and(not(equivalentTo(Threads.class)).as("do more than make a daemon thread")))
                .check(Library.CLASSES);
    }

    @Test
    void sourcesAndOperatorsKnowNothingOfTheLoopsMachinery() {
        noClasses()
                .that()
                .resideInAPackage("dev.thenable.stream..")
                .and()
                .resideOutsideOfPackage("dev.thenable.stream.internal.pipeline")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.thenable.loop.internal.core", "dev.thenable.loop.internal.wait")
                .check(Library.CLASSES);
    }
}
