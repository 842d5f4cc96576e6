package dev.sluice.broker.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads ranges of offsets, for one thread at a time. Markers, aborted transactions and compaction
 * all leave offsets with no record, so it goes by the consumer's position and never counts.
 */
final class Fetcher implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(10);

  /** A partition's offsets. The end includes those of transactions that are still open. */
  record Bounds(long first, long end) {}

  /** All the records from some offset up to {@code next}. */
  record Fetched(List<ConsumerRecord<byte[], byte[]>> records, long next) {}

  private final Admin admin;
  private final Consumer<byte[], byte[]> consumer;

  Fetcher(Admin admin, Consumer<byte[], byte[]> consumer) {
    this.admin = admin;
    this.consumer = consumer;
  }

  Bounds bounds(TopicPartition partition) {
    ListOffsetsResult first = admin.listOffsets(Map.of(partition, OffsetSpec.earliest()));
    ListOffsetsResult end = admin.listOffsets(Map.of(partition, OffsetSpec.latest()));
    return new Bounds(
        Cluster.await(first.partitionResult(partition)).offset(),
        Cluster.await(end.partitionResult(partition)).offset());
  }

  /** Reads from an offset, and gets past it. It waits for an open transaction that lies there. */
  Fetched fetch(TopicPartition partition, long from, long to) {
    if (!consumer.assignment().equals(Set.of(partition)) || consumer.position(partition) != from) {
      consumer.assign(Set.of(partition));
      consumer.seek(partition, from);
    }
    long startNanos = System.nanoTime();
    while (System.nanoTime() - startNanos < Cluster.PATIENCE.toNanos()) {
      List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL).records(partition);
      long next = consumer.position(partition);
      if (next > from) {
        return new Fetched(
            records.stream().filter(record -> record.offset() < to).toList(), Math.min(next, to));
      }
    }
    throw new TimeoutException("nothing came from " + partition);
  }

  @Override
  public void close() {
    Cluster.drop(consumer);
  }
}
