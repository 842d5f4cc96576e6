package dev.sluice.broker.log;

import dev.sluice.broker.edge.Loop;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The log, kept in a {@link Store}. It is handed its threads, clocks and randomness, so a simulator
 * runs the same code as a broker. The caller bounds what waits for the disk, by not reading from
 * publishers who have many outcomes pending.
 */
public final class StoredLog implements Log {
  /** The version of what this build puts in a store, and the newest that it reads. */
  public static final int FORMAT_VERSION = 1;

  private static final String CLOCK_KEY = "clock";
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  private final Loop loop;
  private final Executor readerThreads;
  private final LogWriter writer;
  private final LogReader reader;
  private final long brokerId;
  private final long budgetBytes;
  private final List<OriginState> origins;
  private final Map<String, byte[]> remembered;

  // The loop's own.
  private final Rounds rounds;
  private final Sweeper sweeper;
  private final ArrivalClock clock;
  private final Map<Long, Origin> durable = new HashMap<>();
  private final List<Loss> lossesAtStart;
  private long keptBytes;
  private @Nullable String failure;
  private Consumer<Commit> onCommit = commit -> {};
  private Consumer<Loss> onLoss = loss -> {};
  private Consumer<Optional<String>> onFailure = reason -> {};
  private final List<LongConsumer> trimListeners = new ArrayList<>();

  private StoredLog(
      Disk disk, Loop loop, Executor writerThread, Executor readerThreads, RandomGenerator random)
      throws IOException {
    Recovery found = new Recovery(disk, random);
    this.loop = loop;
    this.readerThreads = readerThreads;
    brokerId = found.brokerId;
    budgetBytes = disk.budgetBytes();
    origins = found.origins.stream().map(Origin::state).toList();
    remembered = Layout.readMemos(disk.store());
    lossesAtStart = found.losses;
    reader = new LogReader(disk.store());
    writer = new LogWriter(disk, found, new SplittableRandom(random.nextLong()));
    failure = writer.write(new Round()).failure();
    if (failure != null && found.isNew) {
      throw new IOException("cannot make the log: " + failure);
    }
    rounds = new Rounds(loop, writerThread, disk.syncInterval(), this::write);
    sweeper = new Sweeper(disk.store(), loop, readerThreads);
    long lastArrival = Long.MIN_VALUE;
    for (Origin origin : found.origins) {
      durable.put(origin.id(), origin);
      keptBytes += origin.keptBytes();
      lastArrival = Math.max(lastArrival, origin.tip().arrivalNanos());
      if (origin.floor().end().head() > 0) {
        sweeper.sweep(origin, 0);
      }
    }
    clock =
        new ArrivalClock(
            loop, lastArrival, remembered.get(CLOCK_KEY), saved -> remember(CLOCK_KEY, saved));
  }

  /**
   * Opens the log on a disk, new or not. If that cannot be written it serves what it has, and each
   * origin's new epoch becomes durable with its first reading. Any thread may call this. The disk
   * stays the caller's to close.
   *
   * @param writer runs tasks that block, one at a time
   * @param readers runs tasks that block, any number at a time
   * @param random used only during this call
   */
  public static StoredLog open(
      Disk disk, Loop loop, Executor writer, Executor readers, RandomGenerator random)
      throws IOException {
    return new StoredLog(disk, loop, writer, readers, random);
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
  public ArrivalClock clock() {
    return clock;
  }

  @Override
  public Map<String, byte[]> remembered() {
    return remembered;
  }

  @Override
  public void remember(String key, byte @Nullable [] value) {
    rounds.add(round -> round.memos.put(key, Layout.memo(key, value)));
  }

  @Override
  public void rememberAll(Map<String, byte @Nullable []> values) {
    rounds.add(
        round -> values.forEach((key, value) -> round.memos.put(key, Layout.memo(key, value))));
  }

  @Override
  public void whenRemembered(Consumer<Boolean> done) {
    rounds.add(round -> round.waiters.add(done));
  }

  @Override
  public void drain(Runnable done) {
    whenRemembered(stored -> done.run());
    rounds.hurry();
  }

  @Override
  public void onCommit(Consumer<Commit> listener) {
    onCommit = listener;
  }

  @Override
  public void onLoss(Consumer<Loss> listener) {
    onLoss = listener;
    lossesAtStart.forEach(listener);
  }

  @Override
  public void onFailure(Consumer<Optional<String>> listener) {
    onFailure = listener;
    if (failure != null) {
      listener.accept(Optional.of(failure));
    }
  }

  @Override
  public void onTrim(LongConsumer listener) {
    trimListeners.add(listener);
  }

  @Override
  public void append(
      String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done) {
    Append append = new Append(stream, publisher, sequence, batch, clock.nowNanos(), null, done);
    rounds.add(round -> round.appends.add(append));
  }

  @Override
  public void refuse(
      String stream, long publisher, long sequence, String reason, Consumer<Outcome> done) {
    Append append = new Append(stream, publisher, sequence, Batch.EMPTY, 0, reason, done);
    rounds.add(round -> round.appends.add(append));
  }

  @Override
  public void forgetPublisher(long publisher, Duration after) {
    long now = clock.nowNanos();
    long due = now + after.toNanos();
    rounds.add(
        round -> {
          round.lapses.add(new Lapses.Lapse(due < now ? Long.MAX_VALUE : due, publisher));
          round.lapsesAddedNanos = now;
        });
  }

  @Override
  public void resumePublisher(long publisher, long sequence) {
    rounds.add(round -> round.vouched.merge(publisher, sequence - 1, Math::max));
  }

  @Override
  public void trim(long origin, long before, Cause cause) {
    rounds.add(round -> round.trims.add(new Round.Trim(origin, before, cause)));
  }

  @Override
  public long floor(long origin) {
    return origin(origin).floor().end().head();
  }

  @Override
  public long budgetBytes() {
    return budgetBytes;
  }

  @Override
  public long keptBytes() {
    return keptBytes;
  }

  @Override
  public long keptBytes(long origin) {
    return origin(origin).keptBytes();
  }

  @Override
  public void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done) {
    long head = origin(origin).tip().head();
    if (from < 0 || from >= to || to > head) {
      throw new IllegalArgumentException(
          "cannot read from %d to %d of a log of %d".formatted(from, to, head));
    } else if (from < floor(origin)) {
      loop.execute(() -> done.accept(origin(origin).floor().read(from, to)));
      return;
    }
    patiently(
        () -> reader.read(origin, from, to, wanted),
        range -> done.accept(checked(origin(origin), range)));
  }

  /** Reads off the loop, again and again while the store is unavailable: that is no loss. */
  private <T> void patiently(Supplier<T> reading, Consumer<T> done) {
    readerThreads.execute(
        () -> {
          try {
            T result = reading.get();
            loop.execute(() -> done.accept(result));
          } catch (Store.Unavailable e) {
            loop.execute(() -> loop.schedule(RETRY_DELAY, () -> patiently(reading, done)));
          }
        });
  }

  private Range checked(Origin origin, Range range) {
    if (range.from() < origin.floor().end().head()) {
      // The floor has risen during the read, which may have met the sweeper.
      return origin.floor().read(range.from(), range.to());
    } else if (range.lost() != null) {
      onLoss.accept(new Loss(origin.stream(), range.from(), range.to(), range.lost()));
    }
    return range;
  }

  @Override
  public void seekAge(long origin, long ageNanos, LongConsumer done) {
    long since = clock.nanosAgo(ageNanos);
    seek(origin, known -> reader.seek(known, tip -> tip.arrivalNanos() >= since), done);
  }

  @Override
  public void seekTime(long origin, long timeNanos, LongConsumer done) {
    seek(origin, known -> reader.seek(known, tip -> tip.maxTimeNanos() >= timeNanos), done);
  }

  @Override
  public void seekNewest(long origin, long bytes, LongConsumer done) {
    seek(origin, known -> reader.seekNewest(known, bytes), done);
  }

  private void seek(long origin, ToLongFunction<Origin> search, LongConsumer done) {
    Origin known = origin(origin);
    patiently(() -> search.applyAsLong(known), done::accept);
  }

  private Origin origin(long id) {
    return durable.getOrDefault(id, Origin.NONE);
  }

  private void write(Round round) {
    LogWriter.Result result = writer.write(round);

    loop.execute(() -> announce(round, result));
  }

  private void announce(Round round, LogWriter.Result result) {
    for (Origin origin : result.origins()) {
      Origin before = origin(origin.id());
      durable.put(origin.id(), origin);
      keptBytes += origin.keptBytes() - before.keptBytes();
      if (!origin.floor().equals(before.floor())) {
        sweeper.sweep(
            origin, origin.floor().end().storedBytes() - before.floor().end().storedBytes());
        trimListeners.forEach(listener -> listener.accept(origin.id()));
      }
    }
    if (!Objects.equals(failure, result.failure())) {
      failure = result.failure();
      onFailure.accept(Optional.ofNullable(failure));
    }
    result.commits().forEach(onCommit);
    for (int i = 0; i < round.appends.size(); i++) {
      round.appends.get(i).done().accept(result.outcomes().get(i));
    }
    round.waiters.forEach(waiter -> waiter.accept(result.failure() == null));
  }
}
