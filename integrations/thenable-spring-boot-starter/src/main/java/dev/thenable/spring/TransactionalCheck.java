package dev.thenable.spring;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.thenable.promise.Promise;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Refuses to start with a method whose transaction would commit before the work of its promise has run. */
final class TransactionalCheck implements SmartInitializingSingleton {
    private static final Set<Integer> NEEDS_NO_TRANSACTION =
            Set.of(PROPAGATION_SUPPORTS, PROPAGATION_NOT_SUPPORTED, PROPAGATION_NEVER);

    private final ConfigurableListableBeanFactory beans;

    TransactionalCheck(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Set<String> refused = new TreeSet<>();
        for (TransactionInterceptor interceptor :
                beans.getBeansOfType(TransactionInterceptor.class).values()) {
            for (String name : beans.getBeanNamesForType(Object.class)) {
                Class<?> target = AutoProxyUtils.determineTargetClass(beans, name);
                if (target != null) {
                    Class<?> type = ClassUtils.getUserClass(target);
                    for (Method method :
                            ReflectionUtils.getUniqueDeclaredMethods(type, TransactionalCheck::isProxiedPromise)) {
                        if (commitsTooSoon(interceptor, type, method)) {
                            refused.add(type.getName() + "." + method.getName());
                        }
                    }
                }
            }
        }
        if (!refused.isEmpty()) {
            throw new IllegalStateException("@Transactional can't be used on a method that returns a Promise: "
                    + String.join(", ", refused)
                    + ". The transaction belongs to the calling thread, so it would commit before the work has run, even"
                    + " if that fails. Put @Transactional on a method that returns a plain value, and call it from"
                    + " another bean with Promise.blocking(() -> service.method(...)).");
        }
    }

    private static boolean isProxiedPromise(Method method) {
        return method.getReturnType() == Promise.class
                && !Modifier.isPrivate(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers());
    }

    private boolean commitsTooSoon(TransactionInterceptor interceptor, Class<?> type, Method method) {
        TransactionAttributeSource source = interceptor.getTransactionAttributeSource();
        TransactionAttribute transaction = source == null ? null : source.getTransactionAttribute(method, type);
        return transaction != null
                && !NEEDS_NO_TRANSACTION.contains(transaction.getPropagationBehavior())
                && managerOf(interceptor, type, transaction) instanceof PlatformTransactionManager;
    }

    /** Chooses as the interceptor will, which does not tell its choice. */
    private @Nullable TransactionManager managerOf(
            TransactionInterceptor interceptor, Class<?> type, TransactionAttribute transaction) {
        String qualifier = transaction.getQualifier();
        if (StringUtils.hasText(qualifier)) {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, qualifier);
        }
        String ofClass = BeanFactoryAnnotationUtils.getQualifierValue(type);
        if (StringUtils.hasText(ofClass)) {
            for (TransactionManager manager : BeanFactoryAnnotationUtils.qualifiedBeansOfType(
                            beans, TransactionManager.class, ofClass)
                    .values()) {
                return manager;
            }
        }
        TransactionManager configured = interceptor.getTransactionManager();
        return configured != null
                ? configured
                : beans.getBeanProvider(TransactionManager.class).getIfUnique();
    }
}
