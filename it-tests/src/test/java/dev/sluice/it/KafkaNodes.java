package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Real Kafka, a process for each node, and what an operator or a producer would do to it. */
final class KafkaNodes implements AutoCloseable {
  private static final List<String> SMALL_JVM =
      List.of("-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  /** Held, since a logger that nobody refers to forgets its level. */
  private static final java.util.logging.Logger CLIENTS =
      java.util.logging.Logger.getLogger("org.apache.kafka");

  final LocalKafka layout;
  final Admin admin;
  private final List<Run> nodes = new ArrayList<>();

  KafkaNodes(Path folder, int count, List<String> settings) throws IOException {
    CLIENTS.setLevel(java.util.logging.Level.OFF);
    layout = new LocalKafka(folder, count, settings);
    IntStream.range(0, count)
        .mapToObj(node -> new Run(layout.format(node)))
        .toList()
        .forEach(format -> format.exits(0));
    IntStream.range(0, count).forEach(n -> nodes.add(new Run(layout.serve(n, SMALL_JVM))));
    admin = Admin.create(Map.<String, Object>of("bootstrap.servers", servers()));
    nodes.get(0).until(() -> await(admin.describeCluster().nodes()).size() == count);
  }

  static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  String servers() {
    return layout.servers();
  }

  Run node(int number) {
    return nodes.get(number);
  }

  /** Starts a node that has ended, and does not wait for it. */
  void restart(int number) {
    nodes.set(number, new Run(layout.serve(number, SMALL_JVM)));
  }

  boolean hasCommitted(String transactionalId) {
    return await(admin.describeTransactions(List.of(transactionalId)).description(transactionalId))
            .state()
        == TransactionState.COMPLETE_COMMIT;
  }

  List<String> topics(String prefix) {
    return await(admin.listTopics().names()).stream().filter(t -> t.startsWith(prefix)).toList();
  }

  TopicDescription describe(String topic) {
    return await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic);
  }

  void create(String topic, int partitions, Map<String, String> settings) {
    NewTopic wanted = new NewTopic(topic, partitions, (short) 1).configs(settings);
    await(admin.createTopics(List.of(wanted)).all());
    Run.await(topic, () -> topics(topic).contains(topic));
  }

  void delete(String topic) {
    await(admin.deleteTopics(List.of(topic)).all());
  }

  void widen(String topic, int partitions) {
    await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    Run.await("more partitions", () -> describe(topic).partitions().size() == partitions);
  }

  String setting(String topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return await(admin.describeConfigs(List.of(resource)).all()).get(resource).get(name).value();
  }

  void set(String topic, String name, String value) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    AlterConfigOp op = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
    await(admin.incrementalAlterConfigs(Map.of(resource, List.of(op))).all());
    Run.await(name, () -> setting(topic, name).equals(value));
  }

  /** Denies everyone one operation on a topic, until the returned task is run. */
  Runnable deny(String topic, AclOperation operation) {
    ResourcePattern resource = new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
    AclBinding grant =
        new AclBinding(
            resource,
            new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW));
    AclBinding denial =
        new AclBinding(
            resource, new AccessControlEntry("User:*", "*", operation, AclPermissionType.DENY));
    await(admin.createAcls(List.of(grant, denial)).all());
    Run.await("the denial", () -> isInForce(denial));
    return () -> {
      await(admin.deleteAcls(List.of(denial.toFilter())).all());
      Run.await("the denial's end", () -> !isInForce(denial));
    };
  }

  private boolean isInForce(AclBinding rule) {
    return !await(admin.describeAcls(rule.toFilter()).values()).isEmpty();
  }

  long offset(String topic, int partition, OffsetSpec which) {
    TopicPartition place = new TopicPartition(topic, partition);
    return await(admin.listOffsets(Map.of(place, which)).partitionResult(place)).offset();
  }

  void removeBefore(String topic, int partition, long offset) {
    TopicPartition place = new TopicPartition(topic, partition);
    await(admin.deleteRecords(Map.of(place, RecordsToDelete.beforeOffset(offset))).all());
  }

  Producer<byte[], byte[]> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", servers());
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Returns all that a partition holds. */
  List<ConsumerRecord<byte[], byte[]>> consume(String topic, int partition) {
    TopicPartition place = new TopicPartition(topic, partition);
    long end = offset(topic, partition, OffsetSpec.latest());
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", servers(), "auto.offset.reset", "earliest"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(List.of(place));
      while (consumer.position(place) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  /** Returns once a partition has the values. */
  @SuppressWarnings("FutureReturnValueIgnored") // One that fails shows as a row that never comes.
  void produce(String topic, int partition, List<String> values) {
    try (Producer<byte[], byte[]> producer = producer(Map.of())) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, partition, null, value.getBytes(UTF_8)));
      }
    }
  }

  @Override
  public void close() {
    admin.close();
    nodes.forEach(Run::kill);
  }
}
