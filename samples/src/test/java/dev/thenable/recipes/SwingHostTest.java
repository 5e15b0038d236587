package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.swing.DefaultListModel;
import javax.swing.SwingUtilities;
import javax.swing.event.ListDataEvent;
import javax.swing.event.ListDataListener;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@Threadless
class SwingHostTest {
    static {
        System.setProperty("java.awt.headless", "true");
    }

    @AutoClose
    private final EventLoop ui =
            EventLoop.builder().host(SwingUtilities::invokeLater).build();

    private final DefaultListModel<String> results = new DefaultListModel<>();
    private Promise<Void> search = Promise.resolve();

    void onTyped(String text) {
        search.cancel();
        search = async(ui, () -> {
            List<String> found = await(find(text));
            results.clear();
            results.addAll(found);
        });
    }

    private final Map<String, CompletableFuture<List<String>>> queries = new ConcurrentHashMap<>();
    private final List<Boolean> onEventThread = new CopyOnWriteArrayList<>();

    private Promise<List<String>> find(String text) {
        return Promise.from(queries.computeIfAbsent(text, unused -> new CompletableFuture<>()));
    }

    private CompletableFuture<List<String>> type(String text) throws Exception {
        SwingUtilities.invokeAndWait(() -> onTyped(text));
        eventually().until(() -> queries.containsKey(text));
        return queries.get(text);
    }

    @Test
    void h2_theLatestSearchFillsTheModelOnTheEventThread() throws Exception {
        results.addListDataListener(new ListDataListener() {
            @Override
            public void intervalAdded(ListDataEvent event) {
                onEventThread.add(SwingUtilities.isEventDispatchThread());
            }

            @Override
            public void intervalRemoved(ListDataEvent event) {}

            @Override
            public void contentsChanged(ListDataEvent event) {}
        });
        CompletableFuture<List<String>> stale = type("t");
        type("te").complete(List.of("tea", "ten"));
        search.join();
        assertThat(results.toArray()).containsExactly("tea", "ten");
        assertThat(onEventThread).containsExactly(true);
        assertThat(stale).isCancelled();
    }

    @Test
    void h4_closingOnTheEventThreadCancelsTheSearch() throws Exception {
        CompletableFuture<List<String>> query = type("t");
        SwingUtilities.invokeAndWait(ui::close);
        eventually().until(query::isCancelled);
    }
}
