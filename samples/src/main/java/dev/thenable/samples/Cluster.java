package dev.thenable.samples;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.thenable.promise.Promise;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Two Hazelcast members in this JVM, which listen on 127.0.0.1 and talk to nobody but each other. */
final class Cluster implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int ANY_FREE_PORT = 0;

    private final HazelcastInstance first;
    private final HazelcastInstance second;
    private final AtomicInteger turns = new AtomicInteger();

    /** Blocks until both have joined. */
    Cluster() {
        String name = UUID.randomUUID().toString();
        first = Hazelcast.newHazelcastInstance(config(name));
        try {
            // Required, or a second member that tired of waiting would found a cluster of its own.
            Config joining = config(name);
            int firstPort = first.getCluster().getLocalMember().getAddress().getPort();
            joining.getNetworkConfig().getJoin().getTcpIpConfig().setRequiredMember(LOOPBACK + ":" + firstPort);
            second = Hazelcast.newHazelcastInstance(joining);
        } catch (RuntimeException error) {
            first.shutdown();
            throw error;
        }
    }

    private static Config config(String clusterName) {
        Config config = new Config()
                .setClusterName(clusterName)
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.local.localAddress", LOOPBACK)
                .setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.wait.seconds.before.join", "0");
        NetworkConfig network = config.getNetworkConfig().setPort(ANY_FREE_PORT).setPortAutoIncrement(false);
        network.getInterfaces().setEnabled(true).addInterface(LOOPBACK);
        network.getJoin().getMulticastConfig().setEnabled(false);
        network.getJoin().getAutoDetectionConfig().setEnabled(false);
        network.getJoin().getTcpIpConfig().setEnabled(true);
        return config;
    }

    int size() {
        return first.getCluster().getMembers().size();
    }

    /** Runs the task on the next member in turn. */
    <T> Promise<T> submit(Callable<T> task) {
        List<Member> members = List.copyOf(first.getCluster().getMembers());
        Member member = members.get(turns.getAndIncrement() % members.size());
        return Promise.create(resolver -> {
            var future =
                    (CompletableFuture<T>) first.getExecutorService("leaves").submitToMember(task, member);
            resolver.onCancel(() -> future.cancel(true));
            var unused = future.whenComplete(resolver::complete);
        });
    }

    /** As in a crash: its work is lost. Blocks. */
    void stopSecond() {
        second.getLifecycleService().terminate();
    }

    @Override
    public void close() {
        stopSecond();
        first.getLifecycleService().terminate();
    }
}
