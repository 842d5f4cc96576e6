package dev.sluice.it;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every log promises, whether it lies on a disk or in Kafka. */
abstract class LogContract {
  static final String STREAM = "s";
  static final Log.Wanted ALL = new Log.Wanted(field -> true, true);

  final ThreadLoop loop = new ThreadLoop();
  final List<Log.Commit> commits = new CopyOnWriteArrayList<>();
  Log log;

  /** Opens this test's log: a new one the first time, and then the same. */
  abstract Log open() throws Exception;

  /** Lets go of it with no warning, as a crash would. */
  abstract void drop() throws Exception;

  @BeforeEach
  void start() throws Exception {
    commits.clear();
    log = open();
    log.onCommit(commits::add);
  }

  @AfterEach
  void end() throws Exception {
    drop();
    loop.thread.shutdownNow();
  }

  void restart() throws Exception {
    drop();
    start();
  }

  @Test
  void aPublisherThatItDoesNotKnowGoesOnByItsOwnWordAndStoresNothingTwice() throws Exception {
    assertThat(store(1, 8, counting(90, 99)).refusal()).contains("out of turn");
    loop.execute(() -> log.resumePublisher(1, 8));
    assertThat(store(1, 8, counting(0, 2))).isEqualTo(Log.Outcome.STORED);
    restart();

    loop.execute(() -> log.resumePublisher(1, 8));
    assertThat(store(1, 8, counting(0, 2))).isEqualTo(Log.Outcome.STORED);
    assertThat(store(1, 9, counting(2, 3))).isEqualTo(Log.Outcome.STORED);
    assertThat(numbers(0)).isEqualTo(range(0, 3));
  }

  @Test
  void showsEachBatchBeforeItsOutcomeAndReadsItBack() {
    assertThat(store(1, 1, counting(0, 3))).isEqualTo(Log.Outcome.STORED);
    assertThat(commits).singleElement().satisfies(c -> assertThat(c.origin().head()).isEqualTo(3));
    store(2, 1, counting(3, 5));

    assertThat(numbers(0)).isEqualTo(range(0, 5));
    assertThat(numbers(2)).isEqualTo(range(2, 5));
  }

  @Test
  void storesARetryOnceEvenAfterARestart() throws Exception {
    store(7, 1, counting(0, 2));
    store(7, 2, counting(2, 4));
    assertThat(store(7, 2, counting(2, 4))).isEqualTo(Log.Outcome.STORED);
    restart();

    assertThat(store(7, 1, counting(0, 2))).isEqualTo(Log.Outcome.STORED);
    assertThat(store(7, 2, counting(2, 4))).isEqualTo(Log.Outcome.STORED);
    assertThat(store(7, 3, counting(4, 5))).isEqualTo(Log.Outcome.STORED);
    assertThat(numbers(0)).isEqualTo(range(0, 5));
  }

  @Test
  void refusesABatchOutOfTurnOrBehindOneRefused() {
    store(7, 1, counting(0, 1));

    assertThat(store(7, 3, counting(9, 10)).refusal()).contains("out of turn");
    assertThat(this.<Log.Outcome>await(done -> log.refuse(STREAM, 7, 2, "bad", done)).refusal())
        .isEqualTo("bad");
    assertThat(store(7, 3, counting(9, 10)).refusal()).contains("out of turn");
    assertThat(this.<Log.Outcome>await(done -> log.refuse(STREAM, 7, 1, "bad", done)))
        .isEqualTo(Log.Outcome.STORED);
    assertThat(numbers(0)).isEqualTo(range(0, 1));
  }

  @Test
  void keepsItsIdsAndMemosAndBeginsAnEpochAtEachStart() throws Exception {
    store(1, 1, counting(0, 4));
    loop.execute(() -> log.remember("kept", new byte[] {1}));
    loop.execute(() -> log.remember("removed", new byte[] {2}));
    assertThat(await(log::whenRemembered)).isTrue();
    loop.execute(() -> log.remember("removed", null));
    assertThat(await(log::whenRemembered)).isTrue();
    long broker = log.brokerId();
    Log.OriginState before = origin();
    restart();

    assertThat(log.brokerId()).isEqualTo(broker);
    assertThat(log.remembered()).doesNotContainKey("removed").containsEntry("kept", new byte[] {1});
    assertThat(origin().id()).isEqualTo(before.id());
    assertThat(origin().lineage().latest()).isNotEqualTo(before.lineage().latest());
    assertThat(origin().lineage().agreesUpTo(before.lineage())).isEqualTo(4);
  }

  @Test
  void keepsStreamsApartWhateverTheyAreCalled() throws Exception {
    List<String> streams = List.of("a.b", "a_b", "a b", "Tromsø/ø", "x".repeat(200));
    for (int i = 0; i < streams.size(); i++) {
      int n = i;
      this.<Log.Outcome>await(done -> log.append(streams.get(n), n, 1, counting(n, n + 1), done));
    }
    restart();

    assertThat(log.origins()).hasSize(streams.size());
    for (Log.OriginState origin : log.origins()) {
      Log.Range range = await(done -> log.read(origin.id(), 0, 1, ALL, done));
      assertThat(range.batch().readings().get(0).getLong("n"))
          .isEqualTo(streams.indexOf(origin.stream()));
    }
  }

  @Test
  void findsAnyPositionAndTimeOfALongLogAfterARestart() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    int batches = 40;
    for (int i = 0; i < batches; i++) {
      List<Reading> readings =
          LongStream.range(10L * i, 10L * i + 10)
              .mapToObj(
                  n ->
                      Reading.of("n", n, "noise", noise(random, 200 + random.nextInt(20_000)))
                          .at(Instant.ofEpochSecond(n)))
              .toList();
      store(1, i + 1, Batch.of(readings));
    }
    restart();

    for (int i = 0; i < 20; i++) {
      long from = random.nextInt(10 * batches);
      Log.Range range = await(done -> log.read(origin().id(), from, from + 1, ALL, done));
      assertThat(range.batch().readings().get(0).getLong("n")).isEqualTo(from);
      long time = Duration.ofSeconds(from).toNanos();
      assertThat(this.<Long>await(done -> log.seekTime(origin().id(), time, done::accept)))
          .isEqualTo(from / 10 * 10);
    }
    assertThat(numbers(0)).isEqualTo(range(0, 10L * batches));
  }

  @Test
  void keepsAReadingOfSeveralMegabytesWhole() throws Exception {
    String text = noise(new SplittableRandom(2), 3_000_000);
    store(1, 1, counting(0, 1));
    assertThat(store(1, 2, Batch.of(List.of(Reading.of("n", 1, "text", text)))))
        .isEqualTo(Log.Outcome.STORED);
    store(1, 3, counting(2, 3));
    restart();

    assertThat(numbers(2)).isEqualTo(range(2, 3));
    assertThat(ranges(1).get(0).batch().readings().get(0).getString("text")).isEqualTo(text);
  }

  @Test
  void namesWhatExpiredAndNotWhatWasDropped() throws Exception {
    for (int i = 0; i < 3; i++) {
      store(1, i + 1, counting(2L * i, 2L * i + 2));
    }
    loop.execute(() -> log.trim(origin().id(), 2, Log.Cause.DROP));
    loop.execute(() -> log.trim(origin().id(), 4, Log.Cause.RETENTION));
    assertThat(await(log::whenRemembered)).isTrue();
    restart();

    assertThat(ranges(0))
        .map(range -> range.to() + " " + range.lost())
        .containsExactly("2 null", "4 " + Log.Cause.RETENTION.reason(), "6 null");
    assertThat(numbers(0)).isEqualTo(range(4, 6));
  }

  static Batch counting(long from, long to) {
    return Batch.of(LongStream.range(from, to).mapToObj(n -> Reading.of("n", n)).toList());
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  static String noise(SplittableRandom random, int chars) {
    byte[] bytes = new byte[chars / 2];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  Log.Outcome store(long publisher, long sequence, Batch batch) {
    return await(done -> log.append(STREAM, publisher, sequence, batch, done));
  }

  Log.OriginState origin() {
    return commits.isEmpty() ? log.origins().get(0) : commits.get(commits.size() - 1).origin();
  }

  List<Log.Range> ranges(long from) {
    List<Log.Range> ranges = new ArrayList<>();
    for (long next = from; next < origin().head(); next = ranges.get(ranges.size() - 1).to()) {
      long start = next;
      ranges.add(await(done -> log.read(origin().id(), start, origin().head(), ALL, done)));
    }
    return ranges;
  }

  List<Long> numbers(long from) {
    return ranges(from).stream()
        .flatMap(range -> range.batch().readings().stream())
        .map(reading -> reading.getLong("n"))
        .toList();
  }

  <T> T await(Consumer<Consumer<T>> call) {
    CompletableFuture<T> result = new CompletableFuture<>();
    loop.execute(() -> call.accept(result::complete));
    return result.orTimeout(Duration.ofSeconds(90).toNanos(), NANOSECONDS).join();
  }

  /** A loop on a real thread, with the real clocks. */
  static final class ThreadLoop implements Loop {
    final ScheduledThreadPoolExecutor thread =
        new ScheduledThreadPoolExecutor(1, new ThreadPoolExecutor.DiscardPolicy());

    @Override
    public long nanos() {
      return System.nanoTime();
    }

    @Override
    public long wallNanos() {
      return Values.epochNanos(Instant.now());
    }

    @Override
    public void execute(Runnable task) {
      thread.execute(task);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A task that fails shows as a missing result.
    public void schedule(Duration delay, Runnable task) {
      thread.schedule(task, delay.toNanos(), NANOSECONDS);
    }
  }
}
