package dev.sluice.broker.kafka;

import dev.sluice.broker.log.Layout;
import dev.sluice.broker.log.Store;
import dev.sluice.broker.log.Store.Change;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * All that a partition stores but its segments: in memory, and as records of the topic of state.
 * One thread changes it, and any may read it.
 *
 * <p>Whoever takes the partition over reads all those records, and compaction does not make them
 * few: it keeps each transaction's marker for {@code delete.retention.ms}, a day. That must not be
 * shortened, since a replica that is away for longer would miss markers. So now and then the whole
 * state is written afresh, and Kafka is told to remove what lies before that snapshot.
 */
final class State {
  /** The offsets that may pile up between snapshots, beyond twice what a snapshot takes. */
  private static final int SLACK_OFFSETS = 20_000;

  /** With no more keys than this, no publisher is forgotten. */
  private static final int FEW_KEYS = 10_000;

  /** How long a batch's retry is known for one. It outlasts HTTP's idempotency keys. */
  private static final Duration PUBLISHER_LIFETIME = Duration.ofDays(2);

  /** In a snapshot: when the key was last changed, in milliseconds since the epoch. */
  private static final String CHANGED_HEADER = "changed";

  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  private record Entry(byte[] value, long changedMillis) {}

  private final TopicPartition place;
  private final NavigableMap<byte[], Entry> entries =
      new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

  /** About how many offsets the partition's next holder would have to read. */
  private long offsets;

  State(TopicPartition place) {
    this.place = place;
  }

  TopicPartition place() {
    return place;
  }

  byte @Nullable [] get(byte[] key) {
    Entry entry = entries.get(key);
    return entry == null ? null : entry.value;
  }

  void scan(byte[] from, byte[] to, Store.Visitor visitor) throws IOException {
    for (Map.Entry<byte[], Entry> each : entries.subMap(from, to).entrySet()) {
      if (!visitor.visit(each.getKey(), each.getValue().value)) {
        return;
      }
    }
  }

  /** Takes a record of the topic, and returns its change, unless somebody else has written it. */
  Optional<Change> replay(ConsumerRecord<byte[], byte[]> record) {
    byte[] key = record.key();
    if (key == null || key.length < 2 || key[0] != Charter.FORMAT_VERSION) {
      return Optional.empty();
    }
    Change change = new Change(Arrays.copyOfRange(key, 1, key.length), record.value());
    Header changed = record.headers().lastHeader(CHANGED_HEADER);
    apply(
        change, changed == null ? record.timestamp() : ByteBuffer.wrap(changed.value()).getLong());
    return Optional.of(change);
  }

  void apply(Change change, long changedMillis) {
    if (change.value() == null) {
      entries.remove(change.key());
    } else {
      entries.put(change.key(), new Entry(change.value(), changedMillis));
    }
  }

  /** Notes that the topic has so many more offsets. */
  void lengthen(long count) {
    offsets += count;
  }

  ProducerRecord<byte[], byte[]> recordOf(Change change) {
    byte[] key = new byte[1 + change.key().length];
    key[0] = Charter.FORMAT_VERSION;
    System.arraycopy(change.key(), 0, key, 1, change.key().length);
    return new ProducerRecord<>(place.topic(), place.partition(), key, change.value());
  }

  /**
   * Returns the records of a snapshot if one is due, and else none. It leaves out the publishers
   * that have long been silent, since each run of a program is a new one.
   */
  List<ProducerRecord<byte[], byte[]>> snapshotIfDue(long nowMillis) {
    if (offsets <= SLACK_OFFSETS + 2L * entries.size()) {
      return List.of();
    }
    if (entries.size() > FEW_KEYS) {
      long since = nowMillis - PUBLISHER_LIFETIME.toMillis();
      entries
          .entrySet()
          .removeIf(
              each -> Layout.isSequence(each.getKey()) && each.getValue().changedMillis < since);
    }
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(entries.size());
    entries.forEach(
        (key, entry) -> {
          ProducerRecord<byte[], byte[]> record = recordOf(new Change(key, entry.value));
          byte[] changed = ByteBuffer.allocate(Long.BYTES).putLong(entry.changedMillis).array();
          record.headers().add(CHANGED_HEADER, changed);
          records.add(record);
        });
    offsets = records.size();
    return records;
  }
}
