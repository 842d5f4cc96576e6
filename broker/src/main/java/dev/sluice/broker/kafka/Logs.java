package dev.sluice.broker.kafka;

import com.github.benmanes.caffeine.cache.Cache;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.log.Witness;
import dev.sluice.broker.site.Partitioning;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;

/** The logs of a site's partitions, as they lie in Kafka. Any thread may call it. */
public final class Logs implements AutoCloseable {
  private static final int READER_THREADS = 4;

  /** Kafka's replicas do a witness's job. */
  private static final Witness.File NO_WITNESS =
      new Witness.File() {
        @Override
        public byte[] read() {
          return new byte[0];
        }

        @Override
        public void replace(byte[] bytes) {}

        @Override
        public void write(long offset, byte[] bytes) {}
      };

  /** One partition's log, from when it is taken over until it is closed. */
  public static final class Open implements AutoCloseable {
    final SourceLog log;
    private final KafkaStore store;
    private final ExecutorService writer;

    private Open(SourceLog log, KafkaStore store, ExecutorService writer) {
      this.log = log;
      this.store = store;
      this.writer = writer;
    }

    public Log log() {
      return log;
    }

    /** Waits for nothing. A write that is under way may or may not be made. */
    @Override
    public void close() {
      log.sources.close();
      writer.shutdown();
      store.close();
    }
  }

  final Cluster cluster;
  final Charter charter;
  final Topics topics;
  final Partitioning partitioning;
  final ThreadFactory followers = new DefaultThreadFactory("sluice-kafka-follower", true);
  private final Cache<Shelf.PageKey, Page> pages = Shelf.newCache();
  private final ExecutorService readers = threads("reader", READER_THREADS);

  private Logs(Cluster cluster, Charter charter, String clusterId) {
    this.cluster = cluster;
    this.charter = charter;
    this.topics = new Topics(cluster, charter);
    long site = Names.hash(clusterId + "/" + cluster.names.site()) | 1;
    this.partitioning = new Partitioning(site, charter.partitions());
  }

  /**
   * Finds a site in Kafka, or founds it. It tries once.
   *
   * @throws IOException if the site is there, and is not one that this broker can join
   * @throws KafkaException if Kafka is out of reach, or refuses
   */
  public static Logs of(KafkaOptions options) throws IOException {
    Cluster cluster = new Cluster(options);
    try {
      var description = cluster.admin.describeCluster();
      int replicas = Math.min(Charter.WANTED_REPLICAS, Cluster.await(description.nodes()).size());
      int partitions = options.partitions().orElse(KafkaOptions.DEFAULT_PARTITIONS);
      Charter charter = new Charter(partitions, replicas).establish(cluster);
      if (options.partitions().isPresent() && charter.partitions() != partitions) {
        throw new IOException(
            "the site '%s' was founded with %d partitions, and that cannot be changed"
                .formatted(options.site(), charter.partitions()));
      }
      String clusterId = Cluster.await(description.clusterId());
      Logs logs = new Logs(cluster, charter, clusterId);
      logs.topics.ensure(cluster.names.state());
      return logs;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /**
   * Takes a partition over, from whoever had it.
   *
   * @param onSpent hears why a write has failed, on any thread, before the log does. What the log
   *     says from then on must not be believed
   */
  public Open open(int partition, Loop loop, Consumer<String> onSpent) throws IOException {
    KafkaStore store =
        new KafkaStore(cluster, topics, pages, partition, fault -> onSpent.accept(describe(fault)));
    ExecutorService writer = threads("writer-" + partition, 1);
    try {
      store.takeOver(partitioning.brokerId(partition));
      Disk disk = new Disk(store, NO_WITNESS, Long.MAX_VALUE, Duration.ZERO);
      Log own = StoredLog.open(disk, loop, writer, readers, new SecureRandom());
      return new Open(new SourceLog(own, this, partition, loop, readers), store, writer);
    } catch (IOException | RuntimeException e) {
      store.close();
      throw e;
    }
  }

  String describe(RuntimeException fault) {
    for (Throwable each = fault; each != null; each = each.getCause()) {
      if (each instanceof ProducerFencedException
          || each instanceof InvalidProducerEpochException) {
        return "Kafka has fenced this broker, since another has taken the partition over";
      }
    }
    return cluster.describe(fault);
  }

  /** Tasks that come after it has been shut down are those of a log that nobody hears. */
  private static ExecutorService threads(String name, int count) {
    return new ThreadPoolExecutor(
        count,
        count,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        new DefaultThreadFactory("sluice-kafka-" + name, true),
        new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public void close() {
    readers.shutdown();
    cluster.close();
  }
}
