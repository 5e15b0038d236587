package dev.thenable.spring;

import dev.thenable.context.RequestContext;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * The set-up that all contexts of a JVM share. It is a post-processor so that Spring makes it before the application's
 * beans, and destroys it after them.
 */
final class ProcessHooks implements BeanFactoryPostProcessor, DisposableBean {
    static {
        // Once, so that a second context does not replace a handler that the application has set since.
        ApplicationLog.takeReportsOf(EventLoop.shared());
    }

    private final Handle propagation = RequestContext.propagate();

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {}

    @Override
    public void destroy() {
        propagation.cancel();
    }
}
