package dev.sluice.broker.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.Checks;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.predicate.query.Definition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A partition's share of somebody else's topics: follows those that the catalog names, and shows
 * each of their partitions as an origin. Used on the loop, once it is made.
 *
 * <p>Each such origin is remembered before it is announced. So the partition's next holder has it
 * from the start, and no subscriber is told that it has gone.
 */
final class Sources {
  private static final Logger LOGGER = LoggerFactory.getLogger(Sources.class);
  private static final Duration MARK_INTERVAL = Duration.ofSeconds(1);

  /** Saving a mark is a transaction. */
  private static final int MARKS_PER_SAVE = 10;

  private final Log log;
  private final Logs logs;
  private final int partition;
  private final Loop loop;
  private final Chore mark;
  private final Map<Long, Shown> shown = new LinkedHashMap<>();
  private final Map<String, Followed> followed = new ConcurrentHashMap<>();
  private Consumer<Log.Commit> onCommit = commit -> {};
  private Consumer<Log.OriginState> onWithdrawal = origin -> {};
  private @Nullable Context context;
  private long marks;
  private volatile boolean closed;

  /** Finds the heads of the sources that the partition's own log remembers. This blocks. */
  Sources(Log log, Logs logs, int partition, Loop loop) {
    this.log = log;
    this.logs = logs;
    this.partition = partition;
    this.loop = loop;
    this.mark = new Chore(loop, this::mark);
    log.remembered(Source.KEY_PREFIX).values().forEach(saved -> recall(Source.parse(saved)));
  }

  private void recall(Source source) {
    SourceReader reader = new SourceReader(logs.cluster);
    Arrivals arrivals = Arrivals.parse(log.remembered().get(source.arrivalsKey()));
    Shown known = new Shown(source, 0, arrivals);
    try {
      if (reader.exists(source)) {
        known = new Shown(source, reader.head(source), arrivals);
        known.isOrigin = true;
      } else {
        loop.execute(() -> forget(source));
      }
    } catch (KafkaException e) {
      LOGGER.debug("{} is left for its follower to find, lest it hold up the rest", source, e);
    }
    shown.put(source.id(), known);
  }

  /** Follows the catalog's definitions from now on. Called on the loop. */
  void start(Context own, Catalog catalog) {
    context = own;
    mark();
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
      forget(origin.source);
    }
    if (origin.isOrigin) {
      origin.isOrigin = false;
      onWithdrawal.accept(origin.state());
    }
  }

  /** Stops following. Any thread may call this. */
  void close() {
    closed = true;
    followed.values().forEach(Followed::stop);
  }

  /** Returns the sources that are origins now. */
  List<Log.OriginState> origins() {
    return shown.values().stream().filter(each -> each.isOrigin).map(Shown::state).toList();
  }

  /** Returns the source that is, or has been, this origin; null for any other origin. */
  @Nullable Shown find(long origin) {
    return shown.get(origin);
  }

  void onCommit(Consumer<Log.Commit> listener) {
    onCommit = listener;
  }

  void onWithdrawal(Consumer<Log.OriginState> listener) {
    onWithdrawal = listener;
  }

  /** As {@link Log#whenCurrent}. */
  void whenCurrent(String stream, Runnable task) {
    Followed topic = followed.get(stream);
    if (topic == null) {
      task.run();
    } else {
      topic.whenCurrent(task);
    }
  }

  /** As {@link Log#denial}. */
  Optional<String> denial(String stream) {
    return Optional.ofNullable(followed.get(stream)).flatMap(topic -> topic.follower.denial());
  }

  /** Notes where each origin's head stands, and does so again while there is any. */
  private void mark() {
    long nowMillis = NANOSECONDS.toMillis(log.clock().nowNanos());
    boolean saves = marks++ % MARKS_PER_SAVE == 0;
    for (Shown each : shown.values()) {
      if (each.isOrigin) {
        each.arrivals.add(nowMillis, each.head);
        if (saves) {
          log.remember(each.source.arrivalsKey(), each.arrivals.toBytes());
        }
        mark.after(MARK_INTERVAL);
      }
    }
  }

  private void forget(Source source) {
    log.remember(source.key(), null);
    log.remember(source.arrivalsKey(), null);
  }

  @Nullable Definition definitionOf(Shown known) {
    Followed topic = followed.get(known.source.stream());
    return topic == null ? null : topic.definition;
  }

  /** Counts the odd records among some readings. */
  void count(Source source, Records.Readings readings) {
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
            Shown origin =
                earlier != null && earlier.isRemembered
                    ? new Shown(earlier.source, head, earlier.arrivals)
                    : new Shown(found, head, new Arrivals());
            origin.arrivals.add(NANOSECONDS.toMillis(log.clock().nowNanos()), head);
            log.remember(origin.source.key(), origin.source.toBytes());
            log.remember(origin.source.arrivalsKey(), origin.arrivals.toBytes());
            log.whenRemembered(
                stored -> {
                  if (!handover.isClosed()) {
                    announce(origin);
                  }
                  done.run();
                });
          });
    }

    private void announce(Shown origin) {
      origin.isOrigin = true;
      shown.put(origin.source.id(), origin);
      mark.after(MARK_INTERVAL);
      onCommit.accept(new Log.Commit(origin.state(), Records.NONE));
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
            onCommit.accept(new Log.Commit(source.at(readings.next()), readings.batch()));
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
