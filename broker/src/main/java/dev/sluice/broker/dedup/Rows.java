package dev.sluice.broker.dedup;

import dev.sluice.proto.wire.PositionRuns;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Picks and merges one origin's readings by their positions, which always rise. */
final class Rows {
  static final long[] NO_POSITIONS = {};

  /** No page is this long. It bounds what a damaged cursor can make a broker allocate. */
  private static final int MAX_POSITIONS = 1 << 20;

  private Rows() {}

  /** Returns the batch's own array, which may be longer than the batch. */
  static long[] words(Batch batch, Meta meta) {
    return batch.size() == 0 ? NO_POSITIONS : Objects.requireNonNull(batch.meta(meta)).words();
  }

  static long[] positions(Batch batch) {
    return Arrays.copyOf(words(batch, Meta.POSITION), batch.size());
  }

  /** Returns how many readings lie before a position. */
  static int countBefore(Batch batch, long position) {
    int found = Arrays.binarySearch(words(batch, Meta.POSITION), 0, batch.size(), position);
    return found >= 0 ? found : -found - 1;
  }

  static Batch where(Batch batch, IntPredicate wanted) {
    int[] rows = IntStream.range(0, batch.size()).filter(wanted).toArray();
    return rows.length == 0 ? Batch.EMPTY : batch.gather(rows, rows.length);
  }

  /** Returns the readings at those of some positions that the batch has. */
  static Batch at(Batch batch, long[] wanted) {
    long[] positions = words(batch, Meta.POSITION);
    return where(batch, row -> Arrays.binarySearch(wanted, positions[row]) >= 0);
  }

  /** Returns those of some positions that the batch lacks. */
  static long[] lacking(Batch batch, long[] wanted) {
    long[] positions = words(batch, Meta.POSITION);
    return Arrays.stream(wanted)
        .filter(position -> Arrays.binarySearch(positions, 0, batch.size(), position) < 0)
        .toArray();
  }

  /** Merges batches that share no position. The result may have no provenance. */
  static Batch merge(Batch a, Batch b) {
    if (a.size() == 0 || b.size() == 0) {
      return a.size() == 0 ? b : a;
    }
    Batch both = Batch.concat(List.of(a, b));
    long[] positions = words(both, Meta.POSITION);
    int size = both.size();
    int[] order = new int[size];
    for (int i = 0, inA = 0, inB = a.size(); i < size; i++) {
      boolean fromA = inB == size || (inA < a.size() && positions[inA] < positions[inB]);
      order[i] = fromA ? inA++ : inB++;
    }
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < both.width(); i++) {
      names.add(both.name(i));
      columns.add(both.column(i).gather(order, size));
    }
    Column times = both.meta(Meta.TIME);
    return Batch.of(size, names, columns)
        .withTimes(times == null ? null : times.gather(order, size))
        .withPositions(Objects.requireNonNull(both.meta(Meta.POSITION)).gather(order, size));
  }

  static PositionRuns toRuns(long[] positions) {
    PositionRuns.Builder runs = PositionRuns.newBuilder();
    long end = 0;
    for (int first = 0, next = 1; first < positions.length; first = next++) {
      while (next < positions.length && positions[next] == positions[next - 1] + 1) {
        next++;
      }
      runs.addLengths(positions[first] - end).addLengths(next - first);
      end = positions[next - 1] + 1;
    }
    return runs.build();
  }

  /** Throws IllegalArgumentException for runs that {@link #toRuns} did not make. */
  static long[] fromRuns(PositionRuns runs) {
    LongStream.Builder positions = LongStream.builder();
    long end = 0;
    long room = MAX_POSITIONS;
    for (int i = 0; i + 1 < runs.getLengthsCount(); i += 2) {
      long first = end + runs.getLengths(i);
      long length = runs.getLengths(i + 1);
      if (first < end || length <= 0 || length > room || first + length < first) {
        throw new IllegalArgumentException("a list of positions is damaged");
      }
      end = first + length;
      room -= length;
      LongStream.range(first, end).forEach(positions);
    }
    return positions.build().toArray();
  }
}
