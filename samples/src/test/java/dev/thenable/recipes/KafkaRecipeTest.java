package dev.thenable.recipes;

import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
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
        return Promise.create(resolver -> {
            Promise<Void> sending = Promise.blocking(() -> producer.send(record, resolver::complete), sender)
                    .catchAccept(resolver::reject);
            resolver.onCancel(sending::cancel);
        });
    }

    private Promise<RecordMetadata> order(String item) {
        return send(producer, new ProducerRecord<>("orders", item), sender);
    }

    @Test
    void recordsKeepTheirOrderAndSettleWhenAcknowledged() throws Exception {
        var both = test.call(() -> Promise.gather(List.of(order("tea"), order("cake"))));
        eventually().until(() -> producer.history().size() == 2);
        assertThat(both.state()).isEqualTo(Promise.State.PENDING);
        producer.flush();
        assertThat(both.join()).extracting(RecordMetadata::offset).containsExactly(0L, 1L);
        assertThat(producer.history()).extracting(ProducerRecord::value).containsExactly("tea", "cake");
    }

    @Test
    void e1_theBrokersErrorBeatsTheMetadataThatComesWithIt() throws Exception {
        var error = new KafkaException("no leader");
        Promise<Try<RecordMetadata>> sent = test.call(() -> order("tea").settled());
        eventually().until(() -> producer.errorNext(error));
        assertThat(sent.join().getCause()).isSameAs(error);
    }

    @Test
    void e3_aFailureThatArrivesAfterACancelIsNotReported() throws Exception {
        Promise<RecordMetadata> sent = test.call(() -> order("tea"));
        sender.submit(() -> {}).get();
        test.run(sent::cancel);
        assertThat(producer.errorNext(new KafkaException("no leader"))).isTrue();
        test.loop().close();
        assertThat(test.takeReports()).isEmpty();
    }

    @Test
    void c3_aRecordCancelledWhileQueuedIsNeverSent() throws Exception {
        var goOn = new CountDownLatch(1);
        Promise.blocking(() -> goOn.await(), sender);
        test.run(test.call(() -> order("tea"))::cancel);
        goOn.countDown();
        sender.submit(() -> {}).get();
        assertThat(producer.history()).isEmpty();
    }

    @Test
    void e1_aThrowFromSendRejects() throws Exception {
        producer.sendException = new KafkaException("can't serialise");
        Promise<Try<RecordMetadata>> sent = test.call(() -> order("tea").settled());
        assertThat(sent.join().getCause()).isSameAs(producer.sendException);
    }
}
