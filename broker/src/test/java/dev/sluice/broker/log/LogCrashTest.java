package dev.sluice.broker.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Publishers retry at random while the disk fails and the power is cut. */
class LogCrashTest {
  private static final int PUBLISHERS = 4;

  private final long[] sent = new long[PUBLISHERS];
  private final long[] acknowledged = new long[PUBLISHERS];
  private final Map<Place, Shown> shown = new HashMap<>();
  private SplittableRandom random;
  private MemoryStore store = new MemoryStore();
  private LogDriver driver;

  private record Place(String stream, long position) {}

  private record Shown(long origin, long epoch, Reading reading, Object time) {}

  static IntStream seeds() {
    return IntStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatIsAcknowledgedIsStoredOnceAndWhatIsShownNeverChanges(int seed) throws IOException {
    random = new SplittableRandom(seed);
    restart();
    for (int step = 0; step < 600; step++) {
      int publisher = random.nextInt(PUBLISHERS);
      switch (random.nextInt(40)) {
        case 0 -> restart();
        case 1 -> store.failSyncs(random.nextBoolean());
        case 2 -> store.failWrites(random.nextInt(4) == 0);
        case 3 -> {
          store.dieAtNextSync();
          driver.settle();
          restart();
        }
        case 4, 5, 6, 7, 8 -> sent[publisher] = Math.max(0, acknowledged[publisher] - 1);
        case 9, 10, 11, 12, 13, 14, 15 ->
            Optional.ofNullable(driver.diskTasks.poll()).ifPresent(Runnable::run);
        case 16, 17, 18, 19, 20, 21, 22 ->
            Optional.ofNullable(driver.loopTasks.poll()).ifPresent(Runnable::run);
        default -> publish(publisher, ++sent[publisher]);
      }
      driver.pass(random.nextInt(3_000_000));
    }
    restart();
    assertThat(shown).isNotEmpty();
  }

  private void publish(int publisher, long sequence) {
    Batch batch = Batch.of(readingsOf(publisher, sequence));
    driver.log.append(
        "stream" + publisher % 2,
        publisher,
        sequence,
        batch,
        outcome -> {
          if (outcome.refusal() == null) {
            acknowledged[publisher] = Math.max(acknowledged[publisher], sequence);
          }
        });
  }

  private static List<Reading> readingsOf(int publisher, long sequence) {
    return IntStream.rangeClosed(0, (int) (sequence * 7 + publisher) % 4)
        .mapToObj(row -> Reading.of("publisher", publisher, "sequence", sequence, "f" + row, row))
        .toList();
  }

  private void restart() throws IOException {
    store = store.crash(random);
    driver = new LogDriver(store, random.nextLong());
    driver.log.onCommit(commit -> show(commit.origin(), commit.batch()));

    List<Reading> stored = new ArrayList<>();
    for (Log.OriginState origin : driver.log.origins()) {
      for (Log.Range range : driver.ranges(origin)) {
        assertThat(range.lost()).isNull();
        show(origin, range.batch());
        stored.addAll(range.batch().readings());
      }
    }
    assertThat(stored).as("all that was ever shown").hasSize(shown.size());
    for (int publisher = 0; publisher < PUBLISHERS; publisher++) {
      assertWholeBatchesInOrder(publisher, stored);
      sent[publisher] = acknowledged[publisher];
    }
  }

  private void assertWholeBatchesInOrder(int publisher, List<Reading> stored) {
    List<Reading> own = stored.stream().filter(r -> r.getLong("publisher") == publisher).toList();
    List<Reading> expected = new ArrayList<>();
    for (long n = 1; n <= acknowledged[publisher] || expected.size() < own.size(); n++) {
      expected.addAll(readingsOf(publisher, n));
    }
    assertThat(own).isEqualTo(expected);
  }

  private void show(Log.OriginState origin, Batch batch) {
    for (int row = 0; row < batch.size(); row++) {
      long position = batch.meta(Meta.POSITION).words()[row];
      Shown now =
          new Shown(
              origin.id(),
              origin.lineage().epochAt(position),
              batch.reading(row),
              batch.meta(Meta.TIME).get(row));
      assertThat(shown.computeIfAbsent(new Place(origin.stream(), position), place -> now))
          .isEqualTo(now);
    }
  }
}
