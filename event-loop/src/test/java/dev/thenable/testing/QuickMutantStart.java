package dev.thenable.testing;

import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * PIT starts a new JVM after each mutant that hangs, and that JVM lists the tests by running them all, unmutated. This
 * skips their bodies during that listing. Only the mutation profile turns it on.
 */
public final class QuickMutantStart implements InvocationInterceptor {
    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        runUnlessListing(test);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        runUnlessListing(test);
    }

    @Override
    public void interceptDynamicTest(Invocation<Void> test, DynamicTestInvocationContext call, ExtensionContext context)
            throws Throwable {
        runUnlessListing(test);
    }

    private static void runUnlessListing(Invocation<Void> test) throws Throwable {
        boolean listing = StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".MutationTestMinion")
                        && frame.getMethodName().equals("findTestsForTestClasses")));
        if (listing) {
            test.skip();
        } else {
            test.proceed();
        }
    }
}
