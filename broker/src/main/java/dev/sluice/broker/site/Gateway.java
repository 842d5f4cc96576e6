package dev.sluice.broker.site;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.front.Pipe;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.Address;
import dev.sluice.proto.wire.Forward;
import dev.sluice.proto.wire.Membership;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One process of a site: its own core, the partitions that it holds, and its links to the site's
 * other processes. Made and used on the loop.
 */
public final class Gateway {
  /** What a partition alone can know of. It hears all else too, as does every other partition. */
  private static final Set<Event.Kind> OWN_EVENTS =
      Set.of(Event.Kind.RANGE_EXPIRED, Event.Kind.RANGE_LOST, Event.Kind.TOPIC_WARNING);

  private final Partitioning partitioning;
  private final Context context;
  private final Limits partitionLimits;
  private final BiFunction<Context, Log, Core> cores;
  private final Core core;
  private final Forwarder forwarder;
  private final Map<Integer, Partition> held = new TreeMap<>();
  private final Map<Address, Runnable> colleagues = new HashMap<>();

  /** What the partitions that have left this process counted, so that no total falls. */
  private final Map<String, Long> earlierCounts = new HashMap<>();

  private @Nullable String trouble;

  /**
   * Makes a process's core, which turns clients away until it has {@linkplain #join joined}.
   *
   * @param address where the site's other processes dial this one; port 0 if it is yet to be chosen
   * @param storesLocally whether any reading may be put on this process's own disk
   * @param cores makes a core that bears the site's name
   */
  public Gateway(
      Partitioning partitioning,
      Address address,
      Context context,
      Limits partitionLimits,
      Log local,
      boolean storesLocally,
      BiFunction<Context, Log, Core> cores) {
    this.partitioning = partitioning;
    this.context = context;
    this.partitionLimits = partitionLimits;
    this.cores = cores;
    Membership.Role role =
        storesLocally || !local.origins().isEmpty()
            ? Membership.Role.HOLDER
            : Membership.Role.GATEWAY;
    // The network remembers every id, and a gateway's folder may be wiped at each start.
    long id =
        role == Membership.Role.GATEWAY && address.port() != 0
            ? partitioning.gatewayId(address)
            : local.brokerId();
    this.core =
        cores.apply(context, new GatewayLog(local, id, partitioning.as(role), this::forward));
    this.forwarder =
        new Forwarder(context, core.topology(), core.questions(), partitioning, this::whyStalled);
    core.setNotReady("this broker is still joining its site");
    core.onStatus(this::report);
  }

  public Core core() {
    return core;
  }

  /**
   * Opens to clients and other sites, and runs a task, once every partition has answered. By then
   * this core knows all the site's origins and definitions, which precede an answer on every link.
   */
  public void join(Runnable joined) {
    Set<Long> unheard =
        IntStream.range(0, partitioning.count())
            .mapToObj(partitioning::brokerId)
            .collect(Collectors.toCollection(HashSet::new));
    Runnable ask =
        () -> {
          for (long id : unheard) {
            Site site = core.topology().site(id);
            if (site != null) {
              core.questions()
                  .ask(
                      site,
                      Routed.newBuilder().setListSubscribers(true),
                      answer -> {
                        if (answer.isPresent() && unheard.remove(id) && unheard.isEmpty()) {
                          core.setNotReady(null);
                          joined.run();
                        }
                      });
            }
          }
        };
    core.topology().onRoutesChanged(new Chore(context.loop(), ask)::soon);
  }

  /** Keeps links to these processes of the site, and dials no others. */
  public void dialOnly(Set<Address> addresses, Dialler dialler) {
    colleagues.forEach(
        (known, hangUp) -> {
          if (!addresses.contains(known)) {
            hangUp.run();
          }
        });
    colleagues.keySet().retainAll(addresses);
    for (Address address : addresses) {
      colleagues.computeIfAbsent(
          address, each -> core.attach(new Peer(each.host(), each.port(), 1), dialler));
    }
  }

  /** Starts to serve a partition, over its open log and on its own view of the loop. */
  public Partition hold(int number, Loop loop, Log shared) {
    Context own = context.on(loop, partitionLimits);
    Log log = new PartitionLog(shared, partitioning.as(Membership.Role.PARTITION), loop);
    Core partitionCore = cores.apply(own, log);
    own.onEvent(
        event -> {
          if (OWN_EVENTS.contains(event.kind())) {
            context.report(event);
          }
        });
    Dialler inMemory =
        (host, port, onConnected, onFailed) -> {
          Pipe near = new Pipe(context.loop(), "partition " + number);
          near.otherEnd().setListener(core.accept(near.otherEnd()));
          near.setListener(onConnected.apply(near));
        };
    Partition partition = new Partition(own, partitionCore, log, inMemory);
    held.put(number, partition);
    context.report(new Event(Event.Kind.PARTITION_TAKEN, "" + number, "Took partition " + number));
    return partition;
  }

  /** Stops serving a partition, whose loop has been shut. */
  public void release(int number, Partition partition, String reason) {
    held.remove(number, partition);
    partition.unlink();
    countsOf(partition).forEach((name, count) -> earlierCounts.merge(name, count, Long::sum));
    String message = "Let go of partition %d: %s".formatted(number, reason);
    context.report(new Event(Event.Kind.PARTITION_LEFT, "" + number, message));
  }

  /** Takes why the site's log cannot be used, or with null that it can. */
  public void setTrouble(@Nullable String reason) {
    if (reason != null && !reason.equals(trouble)) {
      context.report(new Event(Event.Kind.KAFKA_WARNING, "kafka", reason));
    } else if (reason == null && trouble != null) {
      context.report(new Event(Event.Kind.KAFKA_RECOVERED, "kafka", "Kafka is in reach again"));
    }
    trouble = reason;
  }

  private String whyStalled() {
    return trouble != null ? trouble : "the publisher's partition of the site is out of reach";
  }

  private void forward(Forward request, Batch batch, Consumer<Log.Outcome> done) {
    forwarder.forward(request, batch, done);
  }

  /** Shows the process as one broker: its partitions' origins and counts are its own. */
  private void report(Status.Builder status) {
    Map<String, Long> counts = new HashMap<>(earlierCounts);
    Map<String, Long> readings = new TreeMap<>();
    status.getOriginsList().forEach(each -> readings.put(each.getStream(), each.getReadings()));
    for (Partition partition : held.values()) {
      countsOf(partition).forEach((name, count) -> counts.merge(name, count, Long::sum));
      for (Status.Origin origin : partition.status().getOriginsList()) {
        readings.merge(origin.getStream(), origin.getReadings(), Long::sum);
      }
    }
    counts.forEach(
        (name, count) -> status.putCounters(name, status.getCountersOrDefault(name, 0) + count));
    status.clearOrigins().putCounters("streams", readings.size());
    readings.forEach(
        (stream, count) -> status.addOriginsBuilder().setStream(stream).setReadings(count));
    status
        .putCounters("partitions_held", held.size())
        .putCounters("kafka_in_reach", trouble == null ? 1 : 0);
  }

  private static Map<String, Long> countsOf(Partition partition) {
    return partition.context().counts().entrySet().stream()
        .collect(Collectors.toMap(each -> each.getKey().label(), Map.Entry::getValue));
  }
}
