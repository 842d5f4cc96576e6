package dev.sluice.proto;

import static dev.sluice.proto.Output.bitLength;
import static dev.sluice.proto.Output.zigzag;

import java.util.Arrays;

/**
 * Chooses the form of a sequence of {@link Integers}.
 *
 * <p>With little effort, the values or their deltas are bit-packed, and a sample says whether the
 * deltas are worth a look. With more, each form is sized from a histogram of bit lengths, without
 * being written. Forms nest in one order (dictionary, deltas, sparse, then bits), so the search is
 * a fixed number of linear passes.
 */
final class IntegerPlanner {
  /** Below this count, the headers of the cleverer forms cost more than they save. */
  private static final int MIN_SEARCHED = 8;

  private static final int MIN_UNCOMPARED = 256;
  private static final int SAMPLES = 15;

  private IntegerPlanner() {}

  static Plan plan(long[] values, int count, Effort effort) {
    if (effort == Effort.FAST || count < MIN_SEARCHED) {
      if (count <= 2 || !looksSmooth(values, count)) {
        return bits(values, count, Effort.FAST);
      }
      Plan deltas = deltas(values, count, Effort.FAST);
      // Deltas are at most a bit wider than the values, so only their header can lose much.
      return count < MIN_UNCOMPARED ? deltas.or(bits(values, count, Effort.FAST)) : deltas;
    }
    Plan best = ordered(values, count);
    // Under two bits a value, indexes cannot be much shorter than the values.
    Distinct distinct = best.bytes() > count / 4 ? Distinct.among(values, count) : null;
    if (distinct == null || distinct.isDense()) {
      return best;
    }
    long[] entries = distinct.values();
    return best.or(
        Plan.header(Integers.DICTIONARY, entries.length)
            .then(ordered(entries, entries.length))
            .then(ordered(distinct.indexes(), count)));
  }

  static Plan zeros(int count) {
    return bits(new long[2], Math.min(count, 2), Effort.FAST);
  }

  /** Plans values most of which are likely to be zero. */
  static Plan mostlyZero(long[] values, int count, Effort effort) {
    return count < MIN_SEARCHED ? bits(values, count, effort) : flat(values, count, 0, effort);
  }

  /** Plans values without a dictionary. */
  static Plan ordered(long[] values, int count) {
    Plan flat = flat(values, count, median(values, count), Effort.SMALL);
    return count > 2 && flat.bytes() > 4 ? flat.or(deltas(values, count, Effort.SMALL)) : flat;
  }

  private static Plan deltas(long[] values, int count, Effort effort) {
    long[] deltas = new long[count - 1];
    for (int i = 0; i < deltas.length; i++) {
      deltas[i] = values[i + 1] - values[i];
    }
    return Plan.header(Integers.DELTAS, zigzag(values[0]))
        .then(
            effort == Effort.FAST
                ? bits(deltas, deltas.length, effort)
                : flat(deltas, deltas.length, median(deltas, deltas.length), effort));
  }

  /** Plans values as bits, or as exceptions to a value that may be the usual one. */
  private static Plan flat(long[] values, int count, long usual, Effort effort) {
    int exceptions = 0;
    for (int i = 0; i < count; i++) {
      long difference = values[i] ^ usual;
      exceptions += (int) ((difference | -difference) >>> 63);
    }
    if (exceptions == 0 || exceptions > count / 2) {
      return bits(values, count, effort);
    }
    long[] gaps = new long[exceptions];
    long[] others = new long[exceptions];
    for (int i = 0, found = 0, next = 0; found < exceptions; i++) {
      if (values[i] != usual) {
        gaps[found] = (long) i - next;
        others[found++] = values[i];
        next = i + 1;
      }
    }
    Plan sparse =
        Plan.header(Integers.SPARSE, zigzag(usual))
            .then(varint(exceptions))
            .then(bits(gaps, exceptions, effort))
            .then(bits(others, exceptions, effort));
    return sparse.bytes() <= count / Byte.SIZE ? sparse : bits(values, count, effort).or(sparse);
  }

  /** Plans values in a form that holds no other sequence. */
  private static Plan bits(long[] values, int count, Effort effort) {
    if (count <= 1) {
      return count == 0 ? Plan.NOTHING : varint(zigzag(values[0]));
    }
    long min = values[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    if (min == max) {
      return Plan.header(Integers.CONSTANT, zigzag(min));
    }
    Grid grid = Grid.through(values, count, min, max);
    int width = bitLength(grid.steps(max));
    Plan packed =
        gridHeader(Integers.PACKED, min, grid, width)
            .then(
                new Plan(
                    ((long) count * width + 7) / Byte.SIZE,
                    out -> out.writePacked(values, count, grid, width)));
    return effort == Effort.FAST || count < MIN_SEARCHED || width == 1
        ? packed
        : packed.or(rice(values, count, grid, width));
  }

  private static Plan rice(long[] values, int count, Grid grid, int width) {
    long median = median(values, count);
    long centre = grid.steps(median);
    int[] above = new int[Math.min(width + 1, Long.SIZE) + 1];
    int[] around = new int[above.length];
    for (int i = 0; i < count; i++) {
      long steps = grid.steps(values[i]);
      above[bitLength(steps)]++;
      around[bitLength(zigzag(steps - centre))]++;
    }
    Rice.Fit up = Rice.fit(above, count);
    Rice.Fit both = Rice.fit(around, count);
    boolean signed = both.bytes() < up.bytes();
    int lowBits = (signed ? both : up).lowBits();
    Plan header =
        signed
            ? gridHeader(Integers.RICE_AROUND, median, grid, lowBits)
            : gridHeader(Integers.RICE_ABOVE, grid.base(), grid, lowBits);
    return header.then(
        new Plan(
            Math.min(up.bytes(), both.bytes()),
            out -> {
              for (int i = 0; i < count; i++) {
                long steps = grid.steps(values[i]);
                Rice.write(out, signed ? zigzag(steps - centre) : steps, lowBits);
              }
              out.endBits();
            }));
  }

  private static Plan gridHeader(int form, long base, Grid grid, int width) {
    Plan header =
        grid.step() == 1
            ? Plan.header(form, zigzag(base))
            : Plan.header(form | Integers.STEPPED, zigzag(base)).then(varint(grid.step()));
    return header.then(varint(width));
  }

  private static Plan varint(long unsigned) {
    return new Plan(Output.varintBytes(unsigned), out -> out.writeVarint(unsigned));
  }

  /** Returns whether, in a sample, neighbours lie much closer together than values far apart. */
  private static boolean looksSmooth(long[] values, int count) {
    long near = 0;
    long far = 0;
    for (int i = 1; i < count; i += count / SAMPLES + 1) {
      near |= zigzag(values[i] - values[i - 1]);
      far |= zigzag(values[i] - values[0]);
    }
    return bitLength(near) + 2 < bitLength(far);
  }

  /** Returns the median of a sample, taken at golden-ratio strides so that no period fools it. */
  private static long median(long[] values, int count) {
    long[] sample = new long[Math.min(count, SAMPLES)];
    for (int i = 0; i < sample.length; i++) {
      sample[i] = values[count <= SAMPLES ? i : Distinct.scatter(i + 1, count)];
    }
    Arrays.sort(sample);
    return sample[sample.length / 2];
  }
}
