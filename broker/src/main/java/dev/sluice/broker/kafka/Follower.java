package dev.sluice.broker.kafka;

import dev.sluice.broker.site.Partitioning;
import dev.sluice.predicate.query.Definition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Follows one stream's topic, on a thread of its own: those of its partitions that fall to one
 * partition of the site. Each second it looks for new partitions, and whether the topic is still
 * the same. So a topic that is missing or out of reach holds up no other.
 */
final class Follower implements Runnable {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(1);

  /** Hears on the follower's thread, and returns once the loop has dealt with it. */
  interface Listener {

    void onFound(Source source, long head);

    void onGone(Source source, boolean forGood);

    void onReadings(Source source, Records.Readings readings);

    void onTrouble(String message);
  }

  private record Waiter(Map<TopicPartition, Long> heads, Runnable task) {}

  private final Cluster cluster;
  private final SourceReader reader;
  private final Partitioning partitioning;
  private final int partition;
  private final Supplier<Definition> definition;
  private final String stream;
  private final String topic;
  private final Listener listener;
  private final Queue<Runnable> asked = new ConcurrentLinkedQueue<>();
  private volatile boolean stopped;
  private volatile @Nullable String denial;

  // The thread's own.
  private final Map<TopicPartition, Source> sources = new HashMap<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private @Nullable Consumer<byte[], byte[]> consumer;
  private long surveyedNanos = System.nanoTime() - SURVEY_INTERVAL.toNanos();
  private String trouble = "";

  /** Starts from the sources that are origins already, and their heads. */
  Follower(
      Logs logs,
      int partition,
      Supplier<Definition> definition,
      Map<Source, Long> known,
      Listener listener) {
    this.cluster = logs.cluster;
    this.reader = new SourceReader(cluster);
    this.partitioning = logs.partitioning;
    this.partition = partition;
    this.definition = definition;
    this.stream = definition.get().stream();
    this.topic = String.valueOf(definition.get().kafkaTopic());
    this.listener = listener;
    known.forEach(this::add);
  }

  /**
   * Runs a task on its thread, once it has handed over all that the topic holds now, or has been
   * denied it.
   */
  void whenCurrent(Runnable task) {
    asked.add(task);
  }

  /** Returns why Kafka does not let the site read the topic, if it did not when last asked. */
  Optional<String> denial() {
    return Optional.ofNullable(denial);
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void run() {
    while (!stopped) {
      try {
        takeQuestions();
        poll();
        waiters.removeIf(this::settle);
      } catch (OffsetOutOfRangeException e) {
        // They are found again at their heads. Readers then learn what they lack from the log.
        e.partitions().forEach(place -> remove(place, false));
        surveyedNanos -= SURVEY_INTERVAL.toNanos();
      } catch (TopicAuthorizationException e) {
        deny();
      } catch (KafkaException e) {
        rest(cluster.describe(e));
      }
    }
    dropConsumer();
  }

  /** Unlike an outage, this does not pass by itself, so nobody is kept waiting. */
  private void deny() {
    String reason =
        "Kafka denies the site its topic '" + topic + "'; allow it to Describe and Read";
    denial = reason;
    waiters.forEach(waiter -> waiter.task.run());
    waiters.clear();
    List.copyOf(asked).forEach(task -> asked.remove().run());
    rest(reason);
  }

  private void rest(String fault) {
    complain(fault);
    dropConsumer();
    LockSupport.parkNanos(SURVEY_INTERVAL.toNanos());
  }

  private void takeQuestions() {
    List<Runnable> tasks = List.copyOf(asked);
    if (!tasks.isEmpty() || isSurveyDue()) {
      survey();
    }
    if (!tasks.isEmpty()) {
      Map<TopicPartition, Long> heads = new HashMap<>();
      sources.forEach((place, source) -> heads.put(place, reader.head(source)));
      tasks.forEach(task -> waiters.add(new Waiter(heads, asked.remove())));
      waiters.removeIf(this::settle);
    }
  }

  private boolean settle(Waiter waiter) {
    boolean reached =
        waiter.heads.entrySet().stream()
            .allMatch(
                head -> positions.getOrDefault(head.getKey(), Long.MAX_VALUE) >= head.getValue());
    if (reached) {
      waiter.task.run();
    }
    return reached;
  }

  private boolean isSurveyDue() {
    return System.nanoTime() - surveyedNanos >= SURVEY_INTERVAL.toNanos();
  }

  private void survey() {
    TopicDescription found = Topics.findReadable(cluster, topic).orElse(null);
    denial = null;
    for (Source source : List.copyOf(sources.values())) {
      if (found == null || !found.topicId().equals(source.topicId())) {
        remove(source.place(), true);
      }
    }
    if (found == null) {
      complain("Kafka has no topic '" + topic + "'; the stream begins when it has");
    } else {
      for (int number = 0; number < found.partitions().size(); number++) {
        TopicPartition place = new TopicPartition(topic, number);
        if (isOwn(number) && !sources.containsKey(place)) {
          meet(place, found);
        }
      }
      trouble = "";
    }
    surveyedNanos = System.nanoTime();
  }

  /**
   * Topics start at different partitions of the site, lest all the small ones fall to the first.
   */
  private boolean isOwn(int topicPartition) {
    return Math.floorMod(topic.hashCode() + (long) topicPartition, partitioning.count())
        == partition;
  }

  private void meet(TopicPartition place, TopicDescription found) {
    long id = Source.idOf(partitioning.site(), stream, found.topicId(), place.partition());
    Source bare = new Source(id, stream, place, found.topicId(), 0);
    Source source =
        new Source(id, stream, place, found.topicId(), reader.offset(bare, OffsetSpec.earliest()));
    long head = reader.head(source);
    listener.onFound(source, head);
    add(source, head);
  }

  private void add(Source source, long head) {
    sources.put(source.place(), source);
    positions.put(source.place(), head);
    dropConsumer();
  }

  private void remove(TopicPartition place, boolean forGood) {
    Source source = sources.remove(place);
    positions.remove(place);
    dropConsumer();
    if (source != null) {
      listener.onGone(source, forGood);
    }
  }

  private void poll() {
    if (sources.isEmpty()) {
      LockSupport.parkNanos(POLL.toNanos());
      return;
    }
    Consumer<byte[], byte[]> open = consumer == null ? connect() : consumer;
    ConsumerRecords<byte[], byte[]> records = open.poll(POLL);
    // A fetch names the topic, and would go on in another of that name.
    if (!records.isEmpty() || isSurveyDue()) {
      survey();
    }
    if (open == consumer) {
      for (Source source : sources.values()) {
        handOver(source, records.records(source.place()), open.position(source.place()));
      }
    }
  }

  private Consumer<byte[], byte[]> connect() {
    Consumer<byte[], byte[]> open = cluster.consumer(Map.of(), Map.of());
    consumer = open;
    open.assign(sources.keySet());
    positions.forEach(open::seek);
    return open;
  }

  private void handOver(Source source, List<ConsumerRecord<byte[], byte[]>> records, long next) {
    List<ConsumerRecord<byte[], byte[]>> left = records;
    while (positions.getOrDefault(source.place(), next) < next) {
      Records.Readings readings = Records.read(left, next, definition.get(), 0);
      listener.onReadings(source, readings);
      positions.put(source.place(), readings.next());
      left = left.subList(readings.batch().size(), left.size());
    }
  }

  /** Every partition of the site meets the same trouble, so one that has no share keeps quiet. */
  private void complain(String message) {
    if (!message.equals(trouble) && (isOwn(0) || !sources.isEmpty()) && !stopped) {
      listener.onTrouble("'%s' cannot be read: %s".formatted(stream, message));
    }
    trouble = message;
  }

  private void dropConsumer() {
    if (consumer != null) {
      Cluster.drop(consumer);
      consumer = null;
    }
  }
}
