package dev.sluice.benchmarks.contender;

import static java.util.stream.Collectors.joining;

import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Server;
import dev.sluice.broker.kafka.KafkaOptions;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.SluiceException;
import dev.sluice.client.ThinPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A site with the default settings, over the same one node of Kafka as {@link Kafka} has. */
public final class SluiceSite {
  /** One of its brokers. */
  public record Member(SluiceBroker broker, Server server) {
    /** Returns one of the counters in its status. */
    public long counter(String name) {
      try (ThinPeer peer = broker.connect()) {
        return peer.status().getCountersOrThrow(name);
      }
    }
  }

  private final Rig rig;
  private final String kafka;
  private final List<Member> members = new ArrayList<>();
  private int started;

  /** Starts Kafka, and no broker. */
  public SluiceSite(Rig rig) throws Exception {
    this.rig = rig;
    this.kafka = Kafka.start(rig);
  }

  public List<Member> members() {
    return List.copyOf(members);
  }

  /** Starts brokers until it has so many, and returns once they hold equal shares. */
  public SluiceSite growTo(int count) throws Exception {
    while (members.size() < count) {
      SluiceBroker broker =
          SluiceBroker.start(rig, "broker" + ++started, List.of(), "--kafka", kafka, "--site", "s");
      members.add(new Member(broker, rig.lastServer()));
    }
    awaitEqualShares();
    return this;
  }

  /** Returns once every partition is held, and no broker is short of its share. */
  public void awaitEqualShares() throws Exception {
    Rig.await("the partitions to be shared", this::isLevel);
  }

  private boolean isLevel() {
    try {
      long[] held = members.stream().mapToLong(each -> each.counter("partitions_held")).toArray();
      long fewest = KafkaOptions.DEFAULT_PARTITIONS / held.length;
      return LongStream.of(held).allMatch(count -> count >= fewest)
          && LongStream.of(held).sum() == KafkaOptions.DEFAULT_PARTITIONS;
    } catch (SluiceException stillJoining) {
      return false;
    }
  }

  /** Sends its first broker SIGKILL, or else SIGTERM, and returns at once. */
  public void endFirst(boolean forcibly) {
    rig.end(members.remove(0).server(), forcibly);
  }

  /** Connects to one broker, with the others to fall back on. */
  public ThinPeer connect(int first) {
    String addresses =
        IntStream.range(0, members.size())
            .mapToObj(i -> Rig.HOST + ":" + members.get((first + i) % members.size()).broker.port())
            .collect(joining(","));
    return ThinPeer.connect(addresses, PeerOptions.defaults().onConnection(event -> {}));
  }
}
