package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Store.Change;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The log, kept in a {@link Store}. It is handed its threads, clocks and randomness, so a simulator
 * runs the same code as a broker.
 *
 * <p>Appends queue up while the writer is busy, and it then takes them all: a lone reading waits
 * for one sync, and under load one sync serves many batches. The caller bounds that queue, by not
 * reading from publishers who have many outcomes pending.
 */
public final class StoredLog implements Log {
  /** The version of what this build puts in a store, and the newest that it reads. */
  public static final int FORMAT_VERSION = 1;

  private final Loop loop;
  private final Executor writerThread;
  private final Executor readerThreads;
  private final LogWriter writer;
  private final LogReader reader;
  private final long brokerId;
  private final List<OriginState> origins;
  private final Map<String, byte[]> remembered;

  // The loop's own.
  private final ArrivalClock clock;
  private final Map<Long, Long> headByOrigin = new HashMap<>();
  private Consumer<Commit> listener = commit -> {};

  // Filled by the loop and taken by the writer, under the lock. Null while nothing waits.
  private final Object lock = new Object();
  private @Nullable Round waiting;

  private record Round(
      List<Append> appends, Map<String, Change> memos, List<Consumer<Boolean>> waiters) {}

  private StoredLog(
      Store store, Loop loop, Executor writerThread, Executor readerThreads, RandomGenerator random)
      throws IOException {
    long knownId = Layout.readBrokerId(store);
    brokerId = knownId != 0 ? knownId : LogWriter.newId(random);
    remembered = Layout.readMemos(store);
    List<Change> changes = new ArrayList<>(List.of(Layout.brokerId(brokerId)));
    List<Origin> begun = new ArrayList<>();
    long lastArrival = Long.MIN_VALUE;
    for (Origin stored : Layout.readOrigins(store)) {
      Origin origin = stored.inNewEpoch(LogWriter.newId(random));
      begun.add(origin);
      changes.add(Layout.origin(origin));
      headByOrigin.put(origin.id(), origin.tip().head());
      lastArrival = Math.max(lastArrival, origin.tip().arrivalNanos());
    }
    store.write(changes);
    store.sync();

    this.loop = loop;
    this.writerThread = writerThread;
    this.readerThreads = readerThreads;
    origins = begun.stream().map(Origin::state).toList();
    writer = new LogWriter(store, begun, new SplittableRandom(random.nextLong()));
    reader = new LogReader(store);
    clock = new ArrivalClock(loop, lastArrival);
  }

  /**
   * Opens the log in a store, new or not, and returns once each origin's new epoch is durable. Any
   * thread may call this. The store stays the caller's to close.
   *
   * @param writer runs tasks that block, one at a time
   * @param readers runs tasks that block, any number at a time
   * @param random used only during this call
   */
  public static StoredLog open(
      Store store, Loop loop, Executor writer, Executor readers, RandomGenerator random)
      throws IOException {
    return new StoredLog(store, loop, writer, readers, random);
  }

  @Override
  public long brokerId() {
    return brokerId;
  }

  @Override
  public List<OriginState> origins() {
    return origins;
  }

  @Override
  public Map<String, byte[]> remembered() {
    return remembered;
  }

  @Override
  public void remember(String key, byte @Nullable [] value) {
    enqueue(round -> round.memos().put(key, Layout.memo(key, value)));
  }

  @Override
  public void onCommit(Consumer<Commit> listener) {
    this.listener = listener;
  }

  @Override
  public void append(
      String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done) {
    Append append = new Append(stream, publisher, sequence, batch, clock.nowNanos(), null, done);
    enqueue(round -> round.appends().add(append));
  }

  @Override
  public void refuse(
      String stream, long publisher, long sequence, String reason, Consumer<Outcome> done) {
    Append append = new Append(stream, publisher, sequence, Batch.EMPTY, 0, reason, done);
    enqueue(round -> round.appends().add(append));
  }

  @Override
  public void whenRemembered(Consumer<Boolean> done) {
    enqueue(round -> round.waiters().add(done));
  }

  @Override
  public void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done) {
    if (from < 0 || from >= to || to > head(origin)) {
      throw new IllegalArgumentException(
          "cannot read from %d to %d of a log of %d".formatted(from, to, head(origin)));
    }
    readerThreads.execute(
        () -> {
          Range range = reader.read(origin, from, to, wanted);
          loop.execute(() -> done.accept(range));
        });
  }

  @Override
  public void seekAge(long origin, long ageNanos, LongConsumer done) {
    long now = clock.nowNanos();
    seek(origin, segment -> now - segment.arrivalNanos() <= ageNanos, done);
  }

  @Override
  public void seekTime(long origin, long timeNanos, LongConsumer done) {
    seek(origin, segment -> segment.maxTimeNanos() >= timeNanos, done);
  }

  private void seek(long origin, Predicate<Segment> test, LongConsumer done) {
    long head = head(origin);
    readerThreads.execute(
        () -> {
          long position = reader.seek(origin, head, test);
          loop.execute(() -> done.accept(position));
        });
  }

  private long head(long origin) {
    return headByOrigin.getOrDefault(origin, 0L);
  }

  private void enqueue(Consumer<Round> addition) {
    synchronized (lock) {
      if (waiting != null) {
        addition.accept(waiting);
        return;
      }
    }
    Round round = new Round(new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>());
    addition.accept(round);
    synchronized (lock) {
      waiting = round;
    }
    writerThread.execute(() -> write(round));
  }

  private void write(Round round) {
    synchronized (lock) {
      waiting = null;
    }
    LogWriter.Result result = writer.write(round.appends(), round.memos());
    loop.execute(() -> announce(round.appends(), result));
    boolean saved = writer.hasSavedMemos();
    round.waiters().forEach(waiter -> loop.execute(() -> waiter.accept(saved)));
  }

  private void announce(List<Append> appends, LogWriter.Result result) {
    for (Commit commit : result.commits()) {
      headByOrigin.put(commit.origin().id(), commit.origin().head());
      listener.accept(commit);
    }
    for (int i = 0; i < appends.size(); i++) {
      appends.get(i).done().accept(result.outcomes().get(i));
    }
  }
}
