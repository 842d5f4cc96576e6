package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Opens a log whose threads and clocks move only when a test says so. */
public final class LogDriver implements Loop {
  public static final String STREAM = "s";
  public static final Log.Wanted ALL = new Log.Wanted(field -> true, true);

  public final Log log;
  final List<Log.Commit> commits = new ArrayList<>();
  final List<Log.Outcome> outcomes = new ArrayList<>();
  final Queue<Runnable> loopTasks = new ArrayDeque<>();
  final Queue<Runnable> diskTasks = new ArrayDeque<>();
  long wallNanos;
  private long nanos;

  public LogDriver(Store store, long seed) throws IOException {
    this(store, new MemoryFile(), seed);
  }

  public LogDriver(Store store, Witness.File witness, long seed) throws IOException {
    log =
        StoredLog.open(
            new Disk(store, witness, Long.MAX_VALUE, Duration.ZERO),
            this,
            diskTasks::add,
            diskTasks::add,
            new SplittableRandom(seed));
    log.onCommit(commits::add);
  }

  /** Returns readings whose field n counts from {@code from} up to {@code to}. */
  public static Batch counting(long from, long to) {
    return Batch.of(LongStream.range(from, to).mapToObj(n -> Reading.of("n", n)).toList());
  }

  void append(long publisher, long sequence, Batch batch) {
    log.append(STREAM, publisher, sequence, batch, outcomes::add);
  }

  public Log.Outcome store(long publisher, long sequence, Batch batch) {
    return await(done -> log.append(STREAM, publisher, sequence, batch, done));
  }

  /** Returns the latest state of the log's one origin. */
  public Log.OriginState origin() {
    return commits.isEmpty() ? log.origins().get(0) : commits.get(commits.size() - 1).origin();
  }

  Log.Range read(long from, long to, Log.Wanted wanted) {
    return await(done -> log.read(origin().id(), from, to, wanted, done));
  }

  public List<Log.Range> ranges(Log.OriginState origin) {
    List<Log.Range> ranges = new ArrayList<>();
    for (long next = 0; next < origin.head(); next = ranges.get(ranges.size() - 1).to()) {
      long from = next;
      ranges.add(await(done -> log.read(origin.id(), from, origin.head(), ALL, done)));
    }
    return ranges;
  }

  public List<Reading> readings() {
    return ranges(origin()).stream().flatMap(range -> range.batch().readings().stream()).toList();
  }

  long seekAge(long ageNanos) {
    return this.<Long>await(done -> log.seekAge(origin().id(), ageNanos, done::accept));
  }

  long seekTime(long timeNanos) {
    return this.<Long>await(done -> log.seekTime(origin().id(), timeNanos, done::accept));
  }

  void pass(long elapsedNanos) {
    nanos += elapsedNanos;
    wallNanos += elapsedNanos;
  }

  void settle() {
    while (!diskTasks.isEmpty() || !loopTasks.isEmpty()) {
      (diskTasks.isEmpty() ? loopTasks : diskTasks).remove().run();
    }
  }

  private <T> T await(Consumer<Consumer<T>> call) {
    List<T> results = new ArrayList<>();
    call.accept(results::add);
    settle();
    return results.get(0);
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public long wallNanos() {
    return wallNanos;
  }

  @Override
  public void execute(Runnable task) {
    loopTasks.add(task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    throw new AssertionError("the log sets no timers");
  }
}
