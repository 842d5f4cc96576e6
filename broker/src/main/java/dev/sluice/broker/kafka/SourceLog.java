package dev.sluice.broker.kafka;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.WrappedLog;
import dev.sluice.predicate.query.Definition;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/**
 * A partition's log, with its share of the topics that {@code kafka_topic} has made streams. They
 * are read where they lie, and never written or trimmed.
 */
final class SourceLog extends WrappedLog {
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  final Sources sources;

  private final Loop loop;
  private final Executor readers;
  private final SourceReader reader;

  /** Finds the heads of the sources that the log remembers. This blocks. */
  SourceLog(Log own, Logs logs, int partition, Loop loop, Executor readers) {
    super(own);
    this.loop = loop;
    this.readers = readers;
    this.reader = new SourceReader(logs.cluster);
    this.sources = new Sources(own, logs, partition, loop);
  }

  @Override
  public List<OriginState> origins() {
    List<OriginState> all = new ArrayList<>(super.origins());
    all.addAll(sources.origins());
    return all;
  }

  @Override
  public void onCommit(Consumer<Commit> listener) {
    sources.onCommit(listener);
    super.onCommit(listener);
  }

  @Override
  public void onWithdrawal(Consumer<OriginState> listener) {
    sources.onWithdrawal(listener);
  }

  @Override
  public void whenCurrent(String stream, Runnable task) {
    sources.whenCurrent(stream, task);
  }

  @Override
  public Optional<String> denial(String stream) {
    return sources.denial(stream);
  }

  @Override
  public void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done) {
    Shown known = sources.find(origin);
    if (known == null) {
      super.read(origin, from, to, wanted, done);
      return;
    }
    Definition definition = sources.definitionOf(known);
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
              sources.count(known.source, readings);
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
    Shown known = sources.find(origin);
    if (known == null) {
      super.seekAge(origin, ageNanos, done);
      return;
    }
    long sinceNanos = clock().nowNanos() - ageNanos;
    Optional<Arrivals.Span> span =
        known.arrivals.around(NANOSECONDS.toMillis(sinceNanos), known.head);
    if (span.isEmpty()) {
      seek(known, sinceNanos, done);
      return;
    }
    patiently(
        () -> {
          long found = reader.seekArrival(known.source, span.get());
          return () -> done.accept(found);
        });
  }

  @Override
  public void seekTime(long origin, long timeNanos, LongConsumer done) {
    Shown known = sources.find(origin);
    if (known == null) {
      super.seekTime(origin, timeNanos, done);
      return;
    }
    // Kafka indexes its own timestamps, which say nothing of a time field.
    Definition definition = sources.definitionOf(known);
    seek(known, definition == null || definition.time() == null ? timeNanos : 0, done);
  }

  @Override
  public void seekNewest(long origin, long bytes, LongConsumer done) {
    Shown known = sources.find(origin);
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
}
