package dev.thenable.test;

import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs each JUnit test as an async body on an event loop of its own, and fails a test that leaves something behind.
 *
 * <pre>{@code
 * @ExtendWith(ThenableExtension.class)
 * class SessionTest {
 *     @Test
 *     void expiresAfterAnHour(TestLoop time) {
 *         Promise<String> reply = Promise.<String>resolver().promise().timeout(Duration.ofHours(1));
 *         time.advance(Duration.ofHours(1));
 *         assertRejects(TimeoutException.class, reply);
 *     }
 * }
 * }</pre>
 *
 * <p>The test and its {@code @BeforeEach} and {@code @AfterEach} methods run on that loop, so they may call
 * {@code await} and take a {@link TestLoop} as a parameter. They stay on JUnit's thread, also in a
 * {@code @Threadless} class, so they see the {@code ThreadLocal}s of other extensions. Constructors, field initializers
 * and {@code @BeforeAll} methods run on no loop. The dynamic tests of one factory share a loop.
 *
 * <p>A test fails, with a message that says what was left, if after its {@code @AfterEach} methods there is
 *
 * <ul>
 *   <li>a reported error that it has not {@linkplain TestLoop#takeReports taken}, on its loop or on the shared one. A
 *       rejection that nobody has handled counts at once. Tests that run in parallel can't be told apart on the shared
 *       loop, so with parallel execution enabled that loop is watched in {@code @Isolated} classes only;
 *   <li>a body or a timer on its loop;
 *   <li>{@code blocking}, {@code compute} or file work of its loop that does not end within 2 real seconds.
 * </ul>
 *
 * <p>The loop is then closed, which cancels all that is left. If one wait of the test is still pending after 10 real
 * seconds, the test is cancelled, and fails with the line where it waits and a dump of the loop. {@code @Timeout}
 * cancels it too. Stalls are not counted as reports, since they depend on the speed of the machine.
 *
 * <p>If a method closes the loop itself, even gracefully, what is pending when it returns is cancelled, and only reports
 * fail the test. Later {@code @AfterEach} methods run on no loop.
 */
public final class ThenableExtension
        implements BeforeEachCallback, AfterEachCallback, InvocationInterceptor, ParameterResolver {
    private static final Namespace NAMESPACE = Namespace.create(ThenableExtension.class);

    private final Patience patience;

    /** For JUnit, which calls it for {@code @ExtendWith(ThenableExtension.class)}. */
    public ThenableExtension() {
        this(Patience.USUAL);
    }

    ThenableExtension(Patience patience) {
        this.patience = patience;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        context.getStore(NAMESPACE).put(this, new TestRun(patience, SharedLoop.isAttributableTo(context)));
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        TestRun run = context.getStore(NAMESPACE).remove(this, TestRun.class);
        if (run != null) {
            run.finish(context.getExecutionException().isEmpty());
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == TestLoop.class;
    }

    @Override
    public TestLoop resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return runOf(context).testLoop();
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).call(invocation);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).call(invocation);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).call(invocation);
    }

    @Override
    public <T> T interceptTestFactoryMethod(
            Invocation<T> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        return runOf(context).call(invocation);
    }

    @Override
    public void interceptDynamicTest(
            Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context) throws Throwable {
        runOf(context).call(invocation);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).call(invocation);
    }

    private TestRun runOf(ExtensionContext context) {
        TestRun run = context.getStore(NAMESPACE).get(this, TestRun.class);
        if (run == null) {
            throw new ParameterResolutionException("Each test has a TestLoop of its own, and no test is running yet."
                    + " Take it as a parameter of the test, or of a @BeforeEach method.");
        }
        return run;
    }
}
