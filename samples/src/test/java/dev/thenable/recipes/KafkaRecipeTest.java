package dev.thenable.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KafkaRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @AutoClose("shutdown")
    private final ExecutorService sender = Executors.newSingleThreadExecutor();

    private final MockProducer<String, String> producer =
            new MockProducer<>(false, null, new StringSerializer(), new StringSerializer());

    static <K, V> Promise<RecordMetadata> send(Producer<K, V> producer, ProducerRecord<K, V> record, Executor sender) {
        Resolver<RecordMetadata> acknowledged = Promise.resolver();
        return Promise.blocking(() -> producer.send(record, acknowledged::complete), sender)
                .then(buffered -> acknowledged.promise());
    }

    private Promise<RecordMetadata> order(String item) {
        return send(producer, new ProducerRecord<>("orders", item), sender);
    }

    @Test
    void recordsKeepTheirOrderAndSettleWhenAcknowledged() throws Exception {
        var both = test.call(() -> Promise.gather(List.of(order("tea"), order("cake"))));
        Awaitility.await().until(() -> producer.history().size() == 2);
        assertThat(both.state()).isEqualTo(Promise.State.PENDING);
        producer.flush();
        assertThat(both.join()).extracting(RecordMetadata::offset).containsExactly(0L, 1L);
        assertThat(producer.history()).extracting(ProducerRecord::value).containsExactly("tea", "cake");
    }

    @Test
    void e1_theBrokersErrorBeatsTheMetadataThatComesWithIt() throws Exception {
        var error = new KafkaException("no leader");
        Promise<RecordMetadata> sent = test.call(() -> order("tea"));
        Awaitility.await().until(() -> producer.errorNext(error));
        assertThatThrownBy(sent::join).isSameAs(error);
    }

    @Test
    void e1_aThrowFromSendRejects() throws Exception {
        producer.sendException = new KafkaException("can't serialise");
        assertThatThrownBy(test.call(() -> order("tea"))::join).isSameAs(producer.sendException);
    }
}
