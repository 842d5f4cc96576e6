package dev.sluice.broker.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toSet;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.site.Gateway;
import dev.sluice.proto.Address;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's part in a site over Kafka. One thread takes part in the consumer group, and starts
 * and ends a {@link Tenure} for each partition. Another watches the group's members, the site's
 * topics, and whether Kafka answers at all.
 */
public final class KafkaSite implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(KafkaSite.class);
  private static final long RETRY_MILLIS = 500;
  private static final int WATCHES_PER_TOPIC_CHECK = 4;
  private static final long JOIN_WARNING_MILLIS = 20_000;
  private static final long MIN_PARTITION_HEAP_BYTES = 16 << 20;

  private final KafkaOptions options;
  private final Logs logs;
  private final Loop loop;
  private final Gateway gateway;
  private final Map<Integer, Tenure> tenures = new ConcurrentHashMap<>();
  private final ThreadFactory threads = new DefaultThreadFactory("sluice-kafka", true);
  private final CompletableFuture<Boolean> closing = new CompletableFuture<>();
  private volatile CompletableFuture<Boolean> left = CompletableFuture.completedFuture(true);
  private volatile @Nullable Group group;

  /**
   * Finds the site, or founds it, and makes this process's core. It waits for as long as Kafka is
   * out of reach, and says so.
   *
   * @param local the log in this process's data folder
   * @param takesMqtt whether MQTT messages may be put there
   * @param cores makes a core that bears the site's name, on the loop
   * @throws IOException naming the cause, if Kafka refuses this broker or its settings
   */
  public KafkaSite(
      KafkaOptions options,
      Context context,
      Log local,
      boolean takesMqtt,
      BiFunction<Context, Log, Core> cores)
      throws IOException {
    if (context.isEdge()) {
      throw new IOException(
          "a site over Kafka needs a backbone's certificate, since its brokers link to each other;"
              + " make one with 'sluice trust broker "
              + options.site()
              + " --backbone'");
    }
    if (takesMqtt) {
      LOGGER.warn(
          "MQTT messages and sessions stay on this broker's own disk, and not in Kafka. Keep its"
              + " data folder, and have each device use one broker");
    }
    this.options = options;
    this.logs = reach(options);
    this.loop = context.loop();
    long share = Runtime.getRuntime().maxMemory() / logs.partitioning.count();
    Limits limits = Limits.forHeap(Math.max(MIN_PARTITION_HEAP_BYTES, share));
    this.gateway =
        CompletableFuture.supplyAsync(
                () ->
                    new Gateway(
                        logs.partitioning,
                        options.advertised(),
                        context,
                        limits,
                        local,
                        takesMqtt,
                        cores),
                loop)
            .join();
  }

  private static Logs reach(KafkaOptions options) throws IOException {
    String said = "";
    while (true) {
      String fault = "The host of Kafka at " + options.servers().get(0) + " cannot be found";
      try {
        if (options.servers().stream().anyMatch(KafkaSite::isResolved)) {
          return Logs.of(options);
        }
      } catch (RetriableException | InvalidReplicationFactorException e) {
        fault = Cluster.describe(options, e);
      } catch (KafkaException e) {
        throw new IOException(Cluster.describe(options, e), e);
      }
      if (!fault.equals(said)) {
        LOGGER.warn("{}. This broker keeps trying, and takes no clients meanwhile", fault);
        said = fault;
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(RETRY_MILLIS));
    }
  }

  private static boolean isResolved(Address server) {
    return !new InetSocketAddress(server.host(), server.port()).isUnresolved();
  }

  /** Returns the core that is to have this process's connections. */
  public Core core() {
    return gateway.core();
  }

  /**
   * Joins the site, and returns once this broker can reach each of its partitions.
   *
   * @param port where the core listens
   * @throws IOException if Kafka's client refuses its settings
   */
  public void join(int port, Dialler dialler) throws IOException {
    Address given = options.advertised();
    Address self = given.port() == 0 ? new Address(given.host(), port) : given;
    CompletableFuture<Boolean> joined = new CompletableFuture<>();
    loop.execute(() -> gateway.join(() -> joined.complete(true)));
    Group member;
    try {
      member = new Group(logs.cluster, self, new Assignments());
    } catch (KafkaException e) {
      throw new IOException(logs.describe(e), e);
    }
    group = member;
    left = new CompletableFuture<>();
    threads.newThread(() -> takePart(member)).start();
    threads.newThread(() -> watch(member, self, dialler)).start();
    while (!joined.copy().completeOnTimeout(false, JOIN_WARNING_MILLIS, MILLISECONDS).join()) {
      LOGGER.warn(
          "Still joining the site '{}'. Its brokers must be able to dial each other, this one at {},"
              + " and Kafka must have as many nodes as its offsets.topic.replication.factor and"
              + " transaction.state.log.replication.factor",
          options.site(),
          self);
    }
    LOGGER.info(
        "Joined the site '{}', which has {} partitions and keeps {} of each reading in Kafka",
        options.site(),
        logs.charter.partitions(),
        logs.charter.replicas() == 1 ? "one copy" : logs.charter.replicas() + " copies");
  }

  private void takePart(Group member) {
    try (member) {
      while (!closing.isDone()) {
        try {
          member.poll();
        } catch (KafkaException e) {
          setTrouble(logs.describe(e));
          pause();
        }
      }
    } catch (KafkaException e) {
      LOGGER.debug("Kafka will find by itself that this broker has gone", e);
    } finally {
      left.complete(true);
    }
  }

  private void watch(Group member, Address self, Dialler dialler) {
    for (long turn = 1; !closing.isDone(); turn++, pause()) {
      try {
        Set<Address> members = member.members();
        if (members.contains(self)) {
          // Of each pair, one dials.
          Set<Address> later =
              members.stream()
                  .filter(each -> each.toString().compareTo(self.toString()) > 0)
                  .collect(toSet());
          loop.execute(() -> gateway.dialOnly(later, dialler));
        }
        if (turn % WATCHES_PER_TOPIC_CHECK == 0) {
          mendTopics();
        }
        setTrouble(null);
      } catch (KafkaException | IllegalArgumentException e) {
        setTrouble(logs.describe(e));
      } catch (IOException e) {
        setTrouble(e.getMessage());
      }
    }
  }

  private void mendTopics() throws IOException {
    for (Topics.Topic topic : logs.topics.takeDeleted()) {
      String reason = "Kafka's topic '" + topic.name() + "' was deleted";
      LOGGER.warn("{}, and what it held is gone. The site makes it again", reason);
      tenures.values().forEach(tenure -> tenure.restart(reason));
    }
    logs.topics.ensure(logs.cluster.names.state());
    if (Topics.find(logs.cluster, logs.cluster.names.charter()).isEmpty()) {
      logs.charter.establish(logs.cluster);
    }
  }

  private void setTrouble(@Nullable String reason) {
    if (!closing.isDone()) {
      loop.execute(() -> gateway.setTrouble(reason));
    }
  }

  private void pause() {
    closing.copy().completeOnTimeout(false, RETRY_MILLIS, MILLISECONDS).join();
  }

  /** Answers what its partitions have taken, and hands them to the site's other brokers. */
  @Override
  public void close() {
    closing.complete(true);
    left.join();
    logs.close();
  }

  private final class Assignments implements Group.Listener {
    @Override
    public void onAssigned(List<Integer> partitions) {
      for (int number : partitions) {
        // Partitions that were added to the topic later are not the site's.
        if (number < logs.partitioning.count() && !tenures.containsKey(number)) {
          Tenure tenure = new Tenure(logs, gateway, loop, number, () -> isConfirmed(number));
          tenures.put(number, tenure);
          threads.newThread(tenure).start();
        }
      }
    }

    private boolean isConfirmed(int number) {
      Group member = group;
      return member != null && member.confirms(number);
    }

    @Override
    public void onRevoked(List<Integer> partitions, boolean lost) {
      List<CompletableFuture<Boolean>> released = new ArrayList<>();
      for (int number : partitions) {
        Tenure tenure = tenures.remove(number);
        if (tenure != null) {
          released.add(tenure.end(!lost));
        }
      }
      released.forEach(CompletableFuture::join);
    }
  }
}
