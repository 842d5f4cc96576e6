package dev.sluice.broker.kafka;

import com.github.benmanes.caffeine.cache.Cache;
import dev.sluice.broker.log.Layout;
import dev.sluice.broker.log.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's store. Segments lie in their streams' topics. Every other key lies in its {@link
 * State}. A write is one transaction over both.
 *
 * <p>When a write fails nobody knows whether it was made, and another broker may hold the partition
 * by now. So the store is then spent, and says so before the write returns. Opening it again fences
 * every earlier writer, and has Kafka settle the doubt.
 */
final class KafkaStore implements Store, AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(KafkaStore.class);

  /** Each stream costs Kafka a topic, with a log for each of the site's partitions. */
  static final int MAX_STREAMS = 500;

  /** Room for a piece's key, and for the header of its batch. */
  private static final int RECORD_OVERHEAD_BYTES = 256;

  private final Cluster cluster;
  private final Topics topics;
  private final Cache<Shelf.PageKey, Page> pages;
  private final int partition;
  private final Consumer<RuntimeException> onSpent;
  private final Producer<byte[], byte[]> producer;
  private final State state;
  private final Map<Long, Shelf> shelves = new ConcurrentHashMap<>();
  private boolean spent;

  /** Makes a store that is yet to be {@linkplain #takeOver taken over}. */
  KafkaStore(
      Cluster cluster,
      Topics topics,
      Cache<Shelf.PageKey, Page> pages,
      int partition,
      Consumer<RuntimeException> onSpent) {
    this.cluster = cluster;
    this.topics = topics;
    this.pages = pages;
    this.partition = partition;
    this.onSpent = onSpent;
    this.state = new State(new TopicPartition(cluster.names.state(), partition));
    this.producer =
        cluster.producer(Map.of("transactional.id", cluster.names.transactionalId(partition)));
  }

  /** Fences the partition's former holder, and reads the state that it left. No segment is read. */
  void takeOver(long brokerId) throws IOException {
    TopicPartition place = state.place();
    topics.ensure(place.topic());
    Stranded stranded =
        new Stranded(cluster.admin, producer, cluster.names.transactionalId(partition));
    boolean wasStranded = stranded.fence(place);
    Fetcher.Bounds bounds = cluster.fetching(fetcher -> fetcher.bounds(place));
    for (long next = bounds.first(); next < bounds.end(); ) {
      long from = next;
      Fetcher.Fetched fetched =
          cluster.fetching(fetcher -> fetcher.fetch(place, from, bounds.end()));
      fetched.records().forEach(record -> state.replay(record).ifPresent(this::onChange));
      next = fetched.next();
    }
    if (wasStranded) {
      LOGGER.warn("Ended a transaction that Kafka had left open in {}. Upgrade Kafka", place);
      shelves.values().forEach(shelf -> stranded.release(shelf.place()));
    }
    state.lengthen(bounds.end() - bounds.first());
    state.apply(Layout.brokerId(brokerId), System.currentTimeMillis());
  }

  private void onChange(Change change) {
    Layout.describedBy(change).ifPresent(this::shelve);
  }

  private void shelve(Layout.Described origin) {
    TopicPartition place = new TopicPartition(cluster.names.topicOf(origin.stream()), partition);
    shelves.put(origin.id(), new Shelf(cluster, pages, origin, place));
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return state.get(key);
  }

  /** Of segments it visits those that one fetch has brought, so a scan may end early. */
  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
    if (Layout.isSegment(from)) {
      scanSegments(Layout.originOf(from), Layout.segmentEnd(from) - 1, visitor);
    } else {
      state.scan(from, to, visitor);
    }
  }

  private void scanSegments(long origin, long position, Visitor visitor) throws IOException {
    Shelf shelf = shelves.get(origin);
    if (shelf == null || position >= Layout.readHead(this, origin)) {
      return;
    }
    List<Page.Segment> segments;
    try {
      segments = shelf.after(position);
    } catch (KafkaException e) {
      throw new Unavailable(new IOException(cluster.describe(e), e));
    }
    if (position >= 0 && (segments.isEmpty() || segments.get(0).start() > position)) {
      throw new Expired("Kafka has removed them from the topic '" + shelf.place().topic() + "'");
    }
    for (Page.Segment segment : segments) {
      if (!visitor.visit(Layout.segmentKey(origin, segment.end()), segment.value())) {
        return;
      }
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any record does.
  public void write(List<Change> changes) throws IOException {
    if (spent) {
      throw new IOException("the partition has been let go");
    }
    Set<Topics.Topic> touched = new HashSet<>();
    long nowMillis = System.currentTimeMillis();
    AtomicLong snapshotOffset = new AtomicLong(Long.MAX_VALUE);
    try {
      List<ProducerRecord<byte[], byte[]>> records = recordsOf(changes, touched);
      producer.beginTransaction();
      for (ProducerRecord<byte[], byte[]> record : state.snapshotIfDue(nowMillis)) {
        producer.send(
            record,
            (sent, fault) ->
                snapshotOffset.accumulateAndGet(fault == null ? sent.offset() : -1, Math::min));
      }
      records.forEach(producer::send);
      producer.commitTransaction();
    } catch (KafkaException | IllegalStateException e) {
      spent = true;
      touched.forEach(topics::doubt);
      onSpent.accept(e);
      throw new IOException(cluster.describe(e), e);
    }
    List<Change> ofState = changes.stream().filter(each -> !Layout.isSegment(each.key())).toList();
    ofState.forEach(change -> state.apply(change, nowMillis));
    ofState.forEach(this::onChange);
    // The transaction's marker takes an offset too.
    state.lengthen(ofState.size() + 1);
    if (snapshotOffset.get() > 0 && snapshotOffset.get() < Long.MAX_VALUE) {
      cutStateBefore(snapshotOffset.get());
    }
  }

  /** Waits for nothing: what this fails to remove goes with the next snapshot. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void cutStateBefore(long offset) {
    cluster
        .admin
        .deleteRecords(Map.of(state.place(), RecordsToDelete.beforeOffset(offset)))
        .all()
        .whenComplete(
            (done, fault) -> {
              if (fault != null) {
                LOGGER.warn(
                    "Kafka keeps the old records of {}, which slows a failover: {}. The topic's"
                        + " cleanup.policy must be 'compact,delete', and this broker be allowed to"
                        + " delete from it",
                    state.place(),
                    fault.getMessage());
              }
            });
  }

  private List<ProducerRecord<byte[], byte[]>> recordsOf(
      List<Change> changes, Set<Topics.Topic> touched) throws IOException {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Change change : changes) {
      byte[] value = change.value();
      if (!Layout.isSegment(change.key())) {
        records.add(state.recordOf(change));
      } else if (value != null) {
        // A segment is removed only to undo a write that failed, and then it was never made.
        Layout.Described origin = originOf(Layout.originOf(change.key()), changes);
        Shelf shelf = shelves.get(origin.id());
        Topics.Topic topic =
            ensure(shelf != null ? shelf.place().topic() : cluster.names.topicOf(origin.stream()));
        touched.add(topic);
        records.addAll(cut(change.key(), value, origin.lineage().latest(), topic));
      }
    }
    return records;
  }

  /** Returns an origin as it stands, or as this write makes it. */
  private Layout.Described originOf(long id, List<Change> changes) throws Unfit {
    Shelf shelf = shelves.get(id);
    if (shelf != null) {
      return shelf.origin();
    } else if (shelves.size() >= MAX_STREAMS) {
      throw new Unfit("a site over Kafka stores at most " + MAX_STREAMS + " streams");
    }
    return changes.stream()
        .flatMap(change -> Layout.describedBy(change).stream())
        .filter(each -> each.id() == id)
        .findAny()
        .orElseThrow();
  }

  private Topics.Topic ensure(String name) throws Unfit {
    try {
      return topics.ensure(name);
    } catch (RetriableException e) {
      throw e;
    } catch (ApiException e) {
      throw new Unfit("Kafka refuses the topic '" + name + "': " + e.getMessage());
    }
  }

  private List<ProducerRecord<byte[], byte[]>> cut(
      byte[] key, byte[] value, long epoch, Topics.Topic topic) throws IOException {
    int size = Math.min(Cluster.FETCH_BYTES, topic.maxBytes() - RECORD_OVERHEAD_BYTES);
    if (size < RECORD_OVERHEAD_BYTES) {
      topics.doubt(topic);
      throw new Unfit("the max.message.bytes of Kafka's topic '" + topic.name() + "' is too low");
    }
    long origin = Layout.originOf(key);
    long start = Layout.segmentStart(key, value);
    int count = (value.length + size - 1) / size;
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      Piece piece = new Piece(origin, epoch, start, Layout.segmentEnd(key), i, count);
      byte[] part =
          count == 1
              ? value
              : Arrays.copyOfRange(value, i * size, Math.min(value.length, (i + 1) * size));
      records.add(new ProducerRecord<>(topic.name(), partition, piece.key(), part));
    }
    return records;
  }

  /** Removes an origin's segments up to a key, from its first. */
  @Override
  public void remove(byte[] from, byte[] to) throws IOException {
    Shelf shelf = shelves.get(Layout.originOf(to));
    try {
      if (shelf != null) {
        shelf.removeBefore(Layout.segmentEnd(to) - 1);
      }
    } catch (KafkaException e) {
      throw new IOException(cluster.describe(e), e);
    }
  }

  /** A write returns only once Kafka's replicas have it. */
  @Override
  public void sync() {}

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
