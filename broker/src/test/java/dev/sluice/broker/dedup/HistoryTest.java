package dev.sluice.broker.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.dedup.History.Turn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final int SPAN = 10;

  private record Read(int rank, int position, int key, int time) {}

  /** Keeps a reading, or returns one that it repeats. */
  private static Read judge(Read read, Set<Read> kept) {
    for (Read other : kept) {
      if (other.key == read.key && Math.abs(other.time - read.time) <= SPAN) {
        return other;
      }
    }
    kept.add(read);
    return null;
  }

  @Property(tries = 200, seed = "1")
  void itsTurnsLeadToTheSameVerdicts(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int origins = random.nextInt(1, 5);
    int keys = 1 << random.nextInt(8);
    History history = new History();
    List<List<Read>> logs = Stream.<List<Read>>generate(ArrayList::new).limit(origins).toList();
    Stream.iterate(0, id -> id + 1).limit(origins).forEach(id -> history.place(id, 0, 0));
    Set<Read> kept = new HashSet<>();
    for (int page = 0; page < 100; page++) {
      int rank = random.nextInt(origins);
      List<Read> log = logs.get(rank);
      long[] grounds = new long[origins];
      Arrays.fill(grounds, -1);
      for (int left = random.nextInt(1, 5); left > 0; left--) {
        log.add(new Read(rank, log.size(), random.nextInt(keys), page + random.nextInt(30)));
        Read ground = judge(log.get(log.size() - 1), kept);
        if (ground != null) {
          grounds[ground.rank] = Math.max(grounds[ground.rank], ground.position);
        }
      }
      history.add(rank, log.size(), grounds);
    }

    Set<Read> keptAgain = new HashSet<>();
    for (Turn turn : History.read(history.write().build()).turns()) {
      logs.get(turn.rank())
          .subList((int) turn.from(), (int) turn.to())
          .forEach(read -> judge(read, keptAgain));
    }
    assertThat(keptAgain).isEqualTo(kept);
  }

  @Test
  void originsThatNeverRepeatEachOtherTakeOneTurnEach() {
    History history = new History();
    history.place(7, 0, 0);
    history.place(8, 0, 0);
    for (int to = 1; to <= 5000; to++) {
      history.add(0, to, new long[] {to - 1, -1});
      history.add(1, to, new long[] {-1, to - 1});
    }
    assertThat(history.turns()).containsExactly(new Turn(0, 0, 5000), new Turn(1, 0, 5000));
  }

  @Test
  void blurringSparesTheLatestTurns() {
    History history = new History();
    history.place(7, 0, 0);
    history.place(8, 0, 0);
    for (int to = 1; to <= 10_000; to++) {
      history.add(0, to, new long[] {-1, to - 2});
      history.add(1, to, new long[] {to - 1, -1});
    }
    List<Turn> turns = history.turns();
    assertThat(history.isBlurred()).isTrue();
    assertThat(turns).hasSizeLessThanOrEqualTo(History.MAX_TURNS + 2);
    assertThat(turns.stream().mapToLong(Turn::length).sum()).isEqualTo(20_000);
    assertThat(turns.subList(turns.size() - 100, turns.size()))
        .allMatch(turn -> turn.length() == 1);
  }
}
