package dev.sluice.broker.kafka;

import static dev.sluice.broker.kafka.Cluster.await;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a site's own topics, and notices when one is deleted. Any thread may call it.
 *
 * <p>Kafka may make a topic by itself, when a producer asks after one that has been deleted, and
 * that one expires its records after a week. So a topic that is found is given each of the site's
 * settings that nobody has chosen for it.
 */
final class Topics {
  private static final Logger LOGGER = LoggerFactory.getLogger(Topics.class);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** One life of a topic, and the most that it takes in a batch of records. */
  record Topic(String name, Uuid id, int maxBytes) {}

  private final Cluster cluster;
  private final Charter charter;
  private final Map<String, Topic> known = new ConcurrentHashMap<>();

  Topics(Cluster cluster, Charter charter) {
    this.cluster = cluster;
    this.charter = charter;
  }

  /** Returns a topic that is fit for the site, and makes it if need be. */
  Topic ensure(String name) {
    long startNanos = System.nanoTime();
    Topic topic = known.get(name);
    while (topic == null) {
      try {
        topic = inspect(name);
        known.put(name, topic);
      } catch (UnknownTopicOrPartitionException e) {
        if (System.nanoTime() - startNanos > Cluster.PATIENCE.toNanos()) {
          throw e;
        }
        create(name);
        // Kafka's nodes hear of a new topic a moment after it is made.
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
    return topic;
  }

  /** Has a topic looked at afresh, as after a write to it has failed. */
  void doubt(Topic topic) {
    known.remove(topic.name(), topic);
  }

  /** Returns the topics in use that have been deleted, and perhaps made again. */
  List<Topic> takeDeleted() {
    List<Topic> all = List.copyOf(known.values());
    Map<String, KafkaFuture<TopicDescription>> now =
        cluster.admin.describeTopics(all.stream().map(Topic::name).toList()).topicNameValues();
    List<Topic> deleted =
        all.stream()
            .filter(
                topic ->
                    Optional.ofNullable(now.get(topic.name()))
                        .flatMap(Topics::ifExists)
                        .filter(found -> found.topicId().equals(topic.id()))
                        .isEmpty())
            .toList();
    deleted.forEach(this::doubt);
    return deleted;
  }

  /** Returns anyone's topic, if it exists. */
  static Optional<TopicDescription> find(Cluster cluster, String name) {
    return find(cluster, name, new DescribeTopicsOptions());
  }

  private static Optional<TopicDescription> find(
      Cluster cluster, String name, DescribeTopicsOptions options) {
    return ifExists(
        cluster
            .admin
            .describeTopics(List.of(name), options)
            .allTopicNames()
            .thenApply(all -> all.get(name)));
  }

  /**
   * Returns anyone's topic, if it exists.
   *
   * @throws TopicAuthorizationException if the site may not both describe and read it
   */
  static Optional<TopicDescription> findReadable(Cluster cluster, String name) {
    Optional<TopicDescription> found =
        find(cluster, name, new DescribeTopicsOptions().includeAuthorizedOperations(true));
    if (found
        .map(TopicDescription::authorizedOperations)
        .filter(allowed -> !allowed.isEmpty() && !allowed.contains(AclOperation.READ))
        .isPresent()) {
      throw new TopicAuthorizationException(Set.of(name));
    }
    return found;
  }

  private static Optional<TopicDescription> ifExists(KafkaFuture<TopicDescription> answer) {
    try {
      return Optional.of(await(answer));
    } catch (UnknownTopicOrPartitionException e) {
      return Optional.empty();
    }
  }

  private void create(String name) {
    NewTopic topic = new NewTopic(name, charter.partitions(), (short) charter.replicas());
    try {
      await(cluster.admin.createTopics(List.of(topic.configs(settingsOf(name)))).all());
    } catch (TopicExistsException e) {
      LOGGER.debug("Another broker has made {}", name);
    }
  }

  private Topic inspect(String name) {
    TopicDescription found =
        find(cluster, name).orElseThrow(() -> new UnknownTopicOrPartitionException(name));
    if (found.partitions().size() < charter.partitions()) {
      widen(name);
    }
    int replicas = found.partitions().get(0).replicas().size();
    if (replicas < charter.replicas()) {
      LOGGER.warn(
          "Kafka's topic '{}' has {} replicas, where the site has {}; add the rest with Kafka's"
              + " kafka-reassign-partitions",
          name,
          replicas,
          charter.replicas());
    }
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    Config config =
        await(
            cluster.admin.describeConfigs(List.of(resource)).all().thenApply(c -> c.get(resource)));
    List<AlterConfigOp> unchosen =
        settingsOf(name).entrySet().stream()
            .filter(setting -> !isChosen(config.get(setting.getKey())))
            .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    if (!unchosen.isEmpty()) {
      await(cluster.admin.incrementalAlterConfigs(Map.of(resource, unchosen)).all());
    }
    int maxBytes = Integer.parseInt(config.get("max.message.bytes").value());
    return new Topic(name, found.topicId(), maxBytes);
  }

  private static boolean isChosen(ConfigEntry entry) {
    return entry != null && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
  }

  private void widen(String name) {
    try {
      NewPartitions all = NewPartitions.increaseTo(charter.partitions());
      await(cluster.admin.createPartitions(Map.of(name, all)).all());
    } catch (InvalidPartitionsException e) {
      LOGGER.debug("Another broker has added the partitions of {}", name);
    }
  }

  private Map<String, String> settingsOf(String name) {
    Map<String, String> settings = new HashMap<>();
    settings.put("min.insync.replicas", charter.replicas() >= Charter.WANTED_REPLICAS ? "2" : "1");
    settings.put("retention.ms", "-1");
    settings.put("retention.bytes", "-1");
    if (name.equals(cluster.names.state())) {
      // Kafka removes records on request only from a topic whose policy includes "delete".
      settings.put("cleanup.policy", "compact,delete");
      settings.put("max.message.bytes", Integer.toString(Cluster.MAX_STATE_BYTES));
      // Kafka gives the space of removed records back a whole segment at a time.
      settings.put("segment.bytes", Integer.toString(Cluster.MAX_STATE_BYTES));
    } else {
      settings.put("cleanup.policy", "delete");
    }
    return settings;
  }
}
