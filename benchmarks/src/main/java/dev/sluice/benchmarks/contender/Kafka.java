package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.rig.ClientFilters;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import dev.sluice.localkafka.LocalKafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One Apache Kafka broker with one partition, tuned for throughput. Its clients filter. */
public final class Kafka implements Archive {
  /** The one topic, which has one partition. */
  public static final String TOPIC = "readings";

  private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
  private static final int SOCKET_BYTES = 1 << 20;

  // The heap and collector of Kafka's own start script.
  private static final List<String> SERVER_FLAGS =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:MaxInlineLevel=15");

  private final Rig rig;
  private final Payload payload;
  private final String address;

  /** When a batch is acknowledged. */
  public enum Durability {
    /** Once it is on disk, as in Sluice. */
    FSYNC,
    /** Once the operating system has it, which is Kafka's default. */
    PAGE_CACHE
  }

  /** Starts the broker and makes the topic. */
  public Kafka(Rig rig, Durability durability, Payload payload) throws Exception {
    this.rig = rig;
    this.payload = payload;
    address = start(rig);
    NewTopic topic =
        new NewTopic(TOPIC, 1, (short) 1)
            .configs(durability == Durability.FSYNC ? Map.of("flush.messages", "1") : Map.of());
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address))) {
      admin.createTopics(List.of(topic)).all().get();
    }
  }

  /** Starts a broker with no topics, and returns where clients connect. */
  public static String start(Rig rig) throws Exception {
    LocalKafka kafka =
        new LocalKafka(
            rig.file("kafka"),
            1,
            List.of(
                "socket.send.buffer.bytes=" + SOCKET_BYTES,
                "socket.receive.buffer.bytes=" + SOCKET_BYTES));
    rig.run("kafka-format", kafka.format(0));
    rig.serve("kafka", kafka.port(0), kafka.serve(0, SERVER_FLAGS));
    return kafka.servers();
  }

  /** Returns where clients connect. */
  public String address() {
    return address;
  }

  /** Opens a producer, which the rig closes. */
  public KafkaProducer<byte[], byte[]> newProducer() {
    return rig.own(
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                address,
                "acks",
                "all",
                "batch.size",
                256 << 10,
                "linger.ms",
                5,
                "buffer.memory",
                64 << 20,
                "send.buffer.bytes",
                SOCKET_BYTES),
            new ByteArraySerializer(),
            new ByteArraySerializer()));
  }

  private KafkaConsumer<byte[], byte[]> connect() {
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                address,
                "max.poll.records",
                10_000,
                // Closing waits for the last fetch, which by default idles for 500 ms.
                "fetch.max.wait.ms",
                20,
                "max.partition.fetch.bytes",
                4 << 20,
                "receive.buffer.bytes",
                SOCKET_BYTES),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(List.of(PARTITION));
    return consumer;
  }

  @Override
  public void replay(Filter filter, Ledger ledger) {
    ClientFilters index = new ClientFilters(List.of(filter));
    try (KafkaConsumer<byte[], byte[]> consumer = connect()) {
      consumer.seekToEnd(List.of(PARTITION));
      long end = consumer.position(PARTITION);
      consumer.seek(PARTITION, 0);
      while (consumer.position(PARTITION) < end) {
        poll(consumer, index, ledger);
      }
    }
  }

  @Override
  public void subscribe(List<Filter> filters, Ledger ledger) {
    KafkaConsumer<byte[], byte[]> consumer = connect();
    consumer.position(PARTITION);
    ClientFilters index = new ClientFilters(filters);
    Thread thread = new Thread(() -> consume(consumer, index, ledger), "kafka-consumer");
    thread.start();
    rig.own(
        () -> {
          consumer.wakeup();
          thread.join();
        });
  }

  private void consume(KafkaConsumer<byte[], byte[]> consumer, ClientFilters index, Ledger ledger) {
    try (consumer) {
      while (true) {
        poll(consumer, index, ledger);
      }
    } catch (WakeupException closed) {
      // The rig is closing.
    }
  }

  private void poll(KafkaConsumer<byte[], byte[]> consumer, ClientFilters index, Ledger ledger) {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
      index.deliver(payload.decode(record.value()), ledger);
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failed send shows as rows that never come.
  public Feed prepare(List<Sample> samples) {
    KafkaProducer<byte[], byte[]> producer = newProducer();
    byte[][] messages = payload.encodeAll(samples);
    return new Feed() {
      @Override
      public void publish(int index) {
        producer.send(new ProducerRecord<>(TOPIC, 0, null, messages[index]));
      }

      @Override
      public void flush() {
        producer.flush();
      }
    };
  }
}
