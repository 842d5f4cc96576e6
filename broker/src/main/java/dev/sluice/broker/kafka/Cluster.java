package dev.sluice.broker.kafka;

import dev.sluice.proto.Address;
import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Makes a site's clients of Kafka. Each has three layers of settings: defaults that suit a site,
 * then the operator's, then those that the promises rest on. Any thread may call it.
 */
final class Cluster implements AutoCloseable {
  /** How long a read or a write may take. Kafka needs about ten seconds to replace a dead node. */
  static final Duration PATIENCE = Duration.ofSeconds(15);

  /** The most that one record of a site's state may take. */
  static final int MAX_STATE_BYTES = 8 << 20;

  /** What a fetch brings, and so the most that is read to no purpose by a step of a search. */
  static final int FETCH_BYTES = 512 << 10;

  /**
   * A request carries one batch for each partition, so with Kafka's 16 kB each segment would be a
   * request. The producer splits a batch that its topic finds too large.
   */
  private static final int PRODUCED_BATCH_BYTES = 256 << 10;

  private static final int ADMIN_TIMEOUT_MILLIS = 5000;

  final Names names;
  final Admin admin;
  private final KafkaOptions options;
  private final Deque<Fetcher> idleFetchers = new ConcurrentLinkedDeque<>();

  Cluster(KafkaOptions options) {
    this.options = options;
    this.names = new Names(options.site());
    this.admin =
        Admin.create(
            settings(
                Map.of(
                    "default.api.timeout.ms", ADMIN_TIMEOUT_MILLIS,
                    "request.timeout.ms", ADMIN_TIMEOUT_MILLIS),
                Map.of()));
  }

  /** Makes a producer. One with a transactional id is yet to be initialised. */
  Producer<byte[], byte[]> producer(Map<String, Object> fixed) {
    Map<String, Object> defaults =
        Map.of(
            "batch.size",
            PRODUCED_BATCH_BYTES,
            "buffer.memory",
            MAX_STATE_BYTES,
            // A commit sends what lingers at once.
            "linger.ms",
            5,
            "max.block.ms",
            PATIENCE.toMillis(),
            "max.request.size",
            MAX_STATE_BYTES,
            "request.timeout.ms",
            (int) PATIENCE.toMillis() / 2,
            "retry.backoff.ms",
            20,
            "send.buffer.bytes",
            -1);
    Map<String, Object> all = settings(defaults, fixed);
    all.putAll(Map.of("acks", "all", "enable.idempotence", true));
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Makes a consumer that sees only what is committed, and never moves by itself. */
  Consumer<byte[], byte[]> consumer(Map<String, Object> defaults, Map<String, Object> fixed) {
    Map<String, Object> all =
        new HashMap<>(
            Map.of(
                "default.api.timeout.ms",
                (int) PATIENCE.toMillis(),
                "max.partition.fetch.bytes",
                FETCH_BYTES,
                "max.poll.records",
                4096,
                "receive.buffer.bytes",
                -1));
    all.putAll(defaults);
    all = settings(all, Map.of());
    all.remove("group.id");
    all.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            false,
            "allow.auto.create.topics",
            false,
            "auto.offset.reset",
            "none"));
    all.putAll(fixed);
    return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private Map<String, Object> settings(Map<String, Object> defaults, Map<String, Object> fixed) {
    Map<String, Object> all = new HashMap<>(defaults);
    all.put("metric.reporters", "");
    all.put("enable.metrics.push", false);
    all.putAll(options.settings());
    all.remove("transactional.id");
    all.put("bootstrap.servers", servers(options));
    all.putAll(fixed);
    return all;
  }

  /** Lends a fetcher: the one used last, which may have fetched ahead for this very reader. */
  <T> T fetching(Function<Fetcher, T> work) {
    Fetcher idle = idleFetchers.poll();
    // A fetch that waits at a partition's end holds up the next one, which may be for another.
    Fetcher fetcher =
        idle != null
            ? idle
            : new Fetcher(admin, consumer(Map.of("fetch.max.wait.ms", 2), Map.of()));
    try {
      return work.apply(fetcher);
    } finally {
      idleFetchers.push(fetcher);
    }
  }

  /** Waits for the answer to an administrative call, and throws what it failed with. */
  static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** Closes a consumer without waiting for Kafka. */
  static void drop(Consumer<byte[], byte[]> consumer) {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  String describe(RuntimeException fault) {
    return describe(options, fault);
  }

  /** Returns a fault as an operator should read it. */
  static String describe(KafkaOptions options, RuntimeException fault) {
    StringBuilder said = new StringBuilder();
    for (Throwable each = fault; each != null; each = each.getCause()) {
      String message = Objects.requireNonNullElse(each.getMessage(), each.toString());
      if (each instanceof TimeoutException) {
        return "Kafka at " + servers(options) + " is out of reach";
      } else if (said.indexOf(message) < 0) {
        said.append(": ").append(message);
      }
    }
    return "Kafka at " + servers(options) + " cannot be used" + said;
  }

  private static String servers(KafkaOptions options) {
    return options.servers().stream().map(Address::toString).collect(Collectors.joining(","));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    for (Fetcher idle; (idle = idleFetchers.poll()) != null; ) {
      idle.close();
    }
  }
}
