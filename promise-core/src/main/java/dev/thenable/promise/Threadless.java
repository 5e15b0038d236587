package dev.thenable.promise;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has the async bodies of a top-level type compiled to state machines, so that they need no thread.
 *
 * <pre>{@code
 * @Threadless
 * class Orders {
 *     Promise<String> page(int id) {
 *         return async(() -> {
 *             User user = await(loadUser(id));
 *             return render(user, await(loadOrders(user)));
 *         });
 *     }
 * }
 * }</pre>
 *
 * <p>Put {@code dev.thenable:await-compiler} on javac's processor path. It rewrites each lambda that is written in the
 * type, or in a type within it, as the body of {@code async}, {@code run}, {@code runMain}, {@code scope}, {@code
 * runScope}, {@code fork} or {@code generate}. Such a body needs no thread, on Java 17 too, and there is no
 * limit on their number. Order, errors, cancellation and closing are those of a body with a thread, and the two kinds
 * mix freely. Three things differ:
 *
 * <ul>
 *   <li>It suspends only at {@code await}, {@code join()}, {@code emit} and a for-each over {@code awaitEach()} that are
 *       written in the lambda itself. Waiting while it holds a monitor or a lock, or through a method of the same
 *       compilation, is a compile error. Waiting through any other call throws {@link IllegalStateException}.
 *   <li>It starts on its caller's thread and continues on the loop's; a hosted loop runs all of it on the host's. It
 *       sees the {@link ThreadLocal}s and the context class loader of that thread. {@code AsyncLocal} values
 *       stay with it, and {@code propagate} wrappers capture at each suspension.
 *   <li>If it is started within 200 other bodies that have not yet suspended, it begins in the next microtask.
 * </ul>
 *
 * <p>A type that was compiled without {@code await-compiler} runs its bodies on threads, and one warning is logged.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Threadless {}
