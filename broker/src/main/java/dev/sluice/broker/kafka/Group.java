package dev.sluice.broker.kafka;

import dev.sluice.proto.Address;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * This broker's place in the site's consumer group. The group deals out the partitions of the topic
 * of state, and reads nothing. A member's client id is its address, which is how the site's brokers
 * find each other.
 */
final class Group implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration LEAVING = Duration.ofSeconds(2);
  private static final String CLIENT_PREFIX = "sluice@";

  /** The shortest session that Kafka allows unless it is told otherwise. */
  private static final int SESSION_MILLIS = 6000;

  /** Members hear of a rebalance in the answer to a heartbeat. */
  private static final int HEARTBEAT_MILLIS = 250;

  /** Hears which partitions are this broker's, on the thread that polls. */
  interface Listener {
    void onAssigned(List<Integer> partitions);

    /** Returns once they have been let go. If they are {@code lost}, others have them already. */
    void onRevoked(List<Integer> partitions, boolean lost);
  }

  private final Cluster cluster;
  private final Address self;
  private final Consumer<byte[], byte[]> consumer;

  Group(Cluster cluster, Address self, Listener listener) {
    this.cluster = cluster;
    this.self = self;
    this.consumer =
        cluster.consumer(
            Map.of("session.timeout.ms", SESSION_MILLIS, "heartbeat.interval.ms", HEARTBEAT_MILLIS),
            Map.of(
                "group.id",
                cluster.names.group(),
                "group.protocol",
                "classic",
                "client.id",
                CLIENT_PREFIX + self,
                "partition.assignment.strategy",
                CooperativeStickyAssignor.class.getName()));
    consumer.subscribe(List.of(cluster.names.state()), new Rebalances(listener));
  }

  /** Takes part in the group for a moment. One thread calls this, and then {@link #close}. */
  void poll() {
    consumer.poll(POLL);
  }

  /** Returns the addresses of the group's members. Any thread may call this. */
  Set<Address> members() {
    Set<Address> addresses = new HashSet<>();
    for (MemberDescription member : describe()) {
      if (member.clientId().startsWith(CLIENT_PREFIX)) {
        addresses.add(Address.toDial(member.clientId().substring(CLIENT_PREFIX.length())));
      }
    }
    return addresses;
  }

  /** Asks Kafka whether a partition is still this broker's. Any thread may call this. */
  boolean confirms(int partition) {
    TopicPartition place = new TopicPartition(cluster.names.state(), partition);
    return describe().stream()
        .filter(member -> member.clientId().equals(CLIENT_PREFIX + self))
        .anyMatch(member -> member.assignment().topicPartitions().contains(place));
  }

  private Collection<MemberDescription> describe() {
    try {
      return Cluster.await(
              cluster.admin.describeConsumerGroups(List.of(cluster.names.group())).all())
          .values()
          .stream()
          .flatMap(group -> group.members().stream())
          .toList();
    } catch (GroupIdNotFoundException e) {
      return List.of();
    }
  }

  /** Lets go of its partitions, and leaves, so that others take them at once. */
  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(LEAVING));
  }

  private final class Rebalances implements ConsumerRebalanceListener {
    private final Listener listener;

    Rebalances(Listener listener) {
      this.listener = listener;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      consumer.pause(consumer.assignment());
      partitions.forEach(partition -> consumer.seek(partition, 0));
      listener.onAssigned(numbers(partitions));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      listener.onRevoked(numbers(partitions), false);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      listener.onRevoked(numbers(partitions), true);
    }
  }

  private static List<Integer> numbers(Collection<TopicPartition> partitions) {
    return partitions.stream().map(TopicPartition::partition).toList();
  }
}
