package dev.sluice.broker.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.Checks;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.WrappedLog;
import dev.sluice.predicate.query.Definition;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A partition's log, with its share of the topics that {@code kafka_topic} has made streams. They
 * are read where they lie, and never written or trimmed.
 *
 * <p>Each such origin is remembered before it is announced. So the partition's next holder has it
 * from the start, and no subscriber is told that it has gone.
 */
final class SourceLog extends WrappedLog {
  private static final Logger LOGGER = LoggerFactory.getLogger(SourceLog.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /** A source, as far as it has been shown. */
  private static final class Shown {
    final Source source;
    final long firstHead;
    long head;
    boolean isOrigin;
    boolean isRemembered = true;

    /** Odd records before this offset have been counted, as have all from the first head on. */
    long counted;

    Shown(Source source, long head) {
      this.source = source;
      this.firstHead = head;
      this.head = head;
    }
  }

  private final Logs logs;
  private final int partition;
  private final Loop loop;
  private final Executor readers;
  private final SourceReader reader;
  private final Map<Long, Shown> shown = new LinkedHashMap<>();
  private final Map<String, Followed> followed = new ConcurrentHashMap<>();
  private Consumer<Commit> onCommit = commit -> {};
  private Consumer<OriginState> onWithdrawal = origin -> {};
  private @Nullable Context context;
  private volatile boolean closed;

  /** Finds the heads of the sources that the log remembers. This blocks. */
  SourceLog(Log own, Logs logs, int partition, Loop loop, Executor readers) {
    super(own);
    this.logs = logs;
    this.partition = partition;
    this.loop = loop;
    this.readers = readers;
    this.reader = new SourceReader(logs.cluster);
    own.remembered().entrySet().stream()
        .filter(memo -> memo.getKey().startsWith(Source.KEY_PREFIX))
        .forEach(memo -> recall(Source.parse(memo.getValue())));
  }

  private void recall(Source source) {
    Shown known = new Shown(source, 0);
    try {
      if (reader.exists(source)) {
        known = new Shown(source, reader.head(source));
        known.isOrigin = true;
      } else {
        loop.execute(() -> remember(source.key(), null));
      }
    } catch (KafkaException e) {
      LOGGER.debug("{} is left for its follower to find, lest it hold up the rest", source, e);
    }
    shown.put(source.id(), known);
  }

  /** Follows the catalog's definitions from now on. Called on the loop. */
  void start(Context own, Catalog catalog) {
    context = own;
    catalog.onDefinition(stream -> define(stream, catalog.definition(stream).orElse(null)));
    Set<String> streams = new LinkedHashSet<>();
    catalog.defined().stream().map(Checks::definition).forEach(each -> streams.add(each.stream()));
    shown.values().forEach(each -> streams.add(each.source.stream()));
    streams.forEach(stream -> define(stream, catalog.definition(stream).orElse(null)));
  }

  private void define(String stream, @Nullable Definition definition) {
    String topic =
        definition != null && definition.isReadFromKafkaAt(logs.cluster.names.site())
            ? definition.kafkaTopic()
            : null;
    Followed before = followed.get(stream);
    if (before != null && definition != null && before.topic.equals(topic)) {
      before.definition = definition;
      return;
    } else if (before != null) {
      followed.remove(stream);
      before.stop();
      before.waiting.forEach(task -> loop.execute(() -> whenCurrent(stream, task)));
    }
    Map<Source, Long> heads = new HashMap<>();
    for (Shown each : List.copyOf(shown.values())) {
      if (each.source.stream().equals(stream) && !each.source.place().topic().equals(topic)) {
        withdraw(each, true);
      } else if (each.source.stream().equals(stream) && each.isOrigin) {
        heads.put(each.source, each.head);
      }
    }
    if (definition != null && topic != null) {
      Followed next = new Followed(definition, topic, heads);
      followed.put(stream, next);
      logs.followers.newThread(next.follower).start();
      if (closed) {
        next.stop();
      }
    }
  }

  /** It stays among those shown, since a read of it may be on its way. */
  private void withdraw(Shown origin, boolean forGood) {
    if (forGood && origin.isRemembered) {
      origin.isRemembered = false;
      remember(origin.source.key(), null);
    }
    if (origin.isOrigin) {
      origin.isOrigin = false;
      onWithdrawal.accept(origin.source.at(origin.head));
    }
  }

  /** Stops following. Any thread may call this. */
  void close() {
    closed = true;
    followed.values().forEach(Followed::stop);
  }

  @Override
  public List<OriginState> origins() {
    List<OriginState> all = new ArrayList<>(super.origins());
    shown.values().stream()
        .filter(each -> each.isOrigin)
        .forEach(each -> all.add(each.source.at(each.head)));
    return all;
  }

  @Override
  public void onCommit(Consumer<Commit> listener) {
    onCommit = listener;
    super.onCommit(listener);
  }

  @Override
  public void onWithdrawal(Consumer<OriginState> listener) {
    onWithdrawal = listener;
  }

  @Override
  public void whenCurrent(String stream, Runnable task) {
    Followed topic = followed.get(stream);
    if (topic == null) {
      task.run();
    } else {
      topic.whenCurrent(task);
    }
  }

  @Override
  public void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done) {
    Shown known = shown.get(origin);
    if (known == null) {
      super.read(origin, from, to, wanted, done);
      return;
    }
    Definition definition = definitionOf(known);
    long end = from < known.firstHead ? Math.min(to, known.firstHead) : to;
    long uncounted = from < known.firstHead ? known.counted : Long.MAX_VALUE;
    patiently(
        () -> {
          SourceReader.Found found = reader.read(known.source, from, end);
          Records.Readings readings =
              Records.read(
                  found.fetched().records(), found.fetched().next(), definition, uncounted);
          return () -> {
            if (known.counted == uncounted) {
              known.counted = Math.max(uncounted, readings.next());
              count(known.source, readings);
            }
            Batch batch = readings.batch().keepFields(wanted.fields());
            done.accept(
                new Range(
                    from,
                    readings.next(),
                    wanted.times() ? batch : batch.withTimes(null),
                    found.lost()));
          };
        });
  }

  @Override
  public void seekAge(long origin, long ageNanos, LongConsumer done) {
    Shown known = shown.get(origin);
    if (known == null) {
      super.seekAge(origin, ageNanos, done);
    } else {
      seek(known, clock().nowNanos() - ageNanos, done);
    }
  }

  @Override
  public void seekTime(long origin, long timeNanos, LongConsumer done) {
    Shown known = shown.get(origin);
    if (known == null) {
      super.seekTime(origin, timeNanos, done);
      return;
    }
    // Kafka indexes its own timestamps, which say nothing of a time field.
    Definition definition = definitionOf(known);
    seek(known, definition == null || definition.time() == null ? timeNanos : 0, done);
  }

  @Override
  public void seekNewest(long origin, long bytes, LongConsumer done) {
    Shown known = shown.get(origin);
    if (known == null) {
      super.seekNewest(origin, bytes, done);
    } else {
      long position = Math.max(0, known.head - bytes / Source.BYTES_PER_RECORD);
      loop.execute(() -> done.accept(position));
    }
  }

  private void seek(Shown known, long timeNanos, LongConsumer done) {
    long head = known.head;
    patiently(
        () -> {
          long found = reader.seek(known.source, NANOSECONDS.toMillis(timeNanos)).orElse(head);
          return () -> done.accept(Math.min(found, head));
        });
  }

  /** Works off the loop, again and again while Kafka fails, and then runs the result on it. */
  private void patiently(Supplier<Runnable> work) {
    readers.execute(
        () -> {
          try {
            loop.execute(work.get());
          } catch (KafkaException e) {
            loop.execute(() -> loop.schedule(RETRY_DELAY, () -> patiently(work)));
          }
        });
  }

  private @Nullable Definition definitionOf(Shown known) {
    Followed topic = followed.get(known.source.stream());
    return topic == null ? null : topic.definition;
  }

  private void count(Source source, Records.Readings readings) {
    if (context != null) {
      context.count(Counter.RECORDS_NOT_JSON, readings.notJson());
      context.count(Counter.RECORDS_TOO_LARGE, readings.tooLarge());
      context.count(Counter.UNREADABLE_TIMES, readings.unreadableTimes());
    }
    if (readings.tooLarge() > 0) {
      warn(
          source.stream(),
          "A record of %s, before offset %d, is too large for a reading, and has no fields"
              .formatted(source.place(), readings.next()));
    }
  }

  private void warn(String stream, String message) {
    if (context != null) {
      context.report(new Event(Event.Kind.TOPIC_WARNING, stream, message));
    }
  }

  /** One stream's follower, and what it hands to the loop. */
  private final class Followed implements Follower.Listener {
    final String topic;
    final Follower follower;
    final List<Runnable> waiting = new ArrayList<>();
    volatile Definition definition;
    private final Handover handover = new Handover(loop);

    Followed(Definition definition, String topic, Map<Source, Long> heads) {
      this.definition = definition;
      this.topic = topic;
      this.follower = new Follower(logs, partition, () -> this.definition, heads, this);
    }

    void stop() {
      follower.stop();
      handover.close();
    }

    void whenCurrent(Runnable task) {
      waiting.add(task);
      follower.whenCurrent(() -> handover.run(() -> waiting.remove(0).run()));
    }

    @Override
    public void onFound(Source found, long head) {
      handover.call(
          done -> {
            Shown earlier = shown.get(found.id());
            Source source = earlier != null && earlier.isRemembered ? earlier.source : found;
            remember(source.key(), source.toBytes());
            whenRemembered(
                stored -> {
                  if (!handover.isClosed()) {
                    announce(new Shown(source, head));
                  }
                  done.run();
                });
          });
    }

    private void announce(Shown origin) {
      origin.isOrigin = true;
      shown.put(origin.source.id(), origin);
      onCommit.accept(new Commit(origin.source.at(origin.head), Records.NONE));
    }

    @Override
    public void onGone(Source source, boolean forGood) {
      handover.run(() -> withdraw(shownOf(source), forGood));
    }

    @Override
    public void onReadings(Source source, Records.Readings readings) {
      handover.run(
          () -> {
            shownOf(source).head = readings.next();
            count(source, readings);
            onCommit.accept(new Commit(source.at(readings.next()), readings.batch()));
          });
    }

    private Shown shownOf(Source source) {
      return requireNonNull(shown.get(source.id()));
    }

    @Override
    public void onTrouble(String message) {
      handover.run(() -> warn(definition.stream(), message));
    }
  }
}
