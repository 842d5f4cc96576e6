package dev.sluice.proto;

import java.util.Arrays;

/**
 * Sequences of 64-bit integers, to which every other part of a batch is reduced.
 *
 * <p>A sequence has one of a few forms, and three of them hold further sequences, so that runs, for
 * one, are deltas that are mostly zero. {@link IntegerPlanner} chooses. The reader knows the count,
 * and a single value has no form at all. Arithmetic wraps, so every form is exact for all values.
 */
final class Integers {
  static final int CONSTANT = 0;
  static final int PACKED = 1;
  static final int RICE_ABOVE = 2;
  static final int RICE_AROUND = 3;
  static final int DELTAS = 4;
  static final int SPARSE = 5;
  static final int DICTIONARY = 6;

  /** Added to a packed or Rice form whose grid has a step other than 1. */
  static final int STEPPED = 8;

  private static final int MAX_DEPTH = 6;

  private Integers() {}

  static void write(Output out, long[] values, int count) {
    if (count == 1) {
      out.writeSigned(values[0]);
    } else {
      IntegerPlanner.plan(values, count, out.effort).writeTo(out);
    }
  }

  /** Reads a sequence whose memory the caller has paid for. */
  static long[] read(Input in, int count) {
    return read(in, count, 0);
  }

  /** Passes over a sequence if it is the constant 0, and returns whether it was. */
  static boolean skipZeros(Input in, int count) {
    boolean zeros = count > 1 && in.remaining() >= 2 && in.peekBits(0, 2 * Byte.SIZE) == CONSTANT;
    if (zeros) {
      in.take(2);
    }
    return zeros;
  }

  /** Reads a sequence whose values all lie from 0 up to, but not including, a bound. */
  static long[] readBelow(Input in, int count, int bound) {
    long[] values = read(in, count);
    requireBelow(in, values, count, bound);
    return values;
  }

  private static long[] read(Input in, int count, int depth) {
    long[] values = new long[count];
    fill(in, values, count, depth);
    return values;
  }

  private static void fill(Input in, long[] values, int count, int depth) {
    if (count <= 1) {
      if (count == 1) {
        values[0] = in.readSigned();
      }
      return;
    }
    in.require(depth < MAX_DEPTH, "integer forms nest too deeply");
    int tag = in.readByte();
    switch (tag) {
      case CONSTANT -> Arrays.fill(values, 0, count, in.readSigned());
      case DELTAS -> fillDeltas(in, values, count, depth + 1);
      case SPARSE -> fillSparse(in, values, count, depth + 1);
      case DICTIONARY -> fillFromDictionary(in, values, count, depth + 1);
      default -> fillGrid(in, values, count, tag);
    }
  }

  private static void fillGrid(Input in, long[] values, int count, int tag) {
    int form = tag & ~STEPPED;
    in.require(form >= PACKED && form <= RICE_AROUND, "an unknown form of integers");
    long base = in.readSigned();
    long step = tag == form ? 1 : in.readVarint();
    int width = in.readCount(Long.SIZE);
    if (form == PACKED) {
      in.readPacked(values, count, base, step, width);
    } else {
      Rice.read(in, values, count, width);
      for (int i = 0; i < count; i++) {
        values[i] = base + step * (form == RICE_ABOVE ? values[i] : Input.unzigzag(values[i]));
      }
    }
  }

  private static void fillDeltas(Input in, long[] values, int count, int depth) {
    long value = in.readSigned();
    fill(in, values, count - 1, depth);
    for (int i = 0; i < count; i++) {
      long delta = values[i];
      values[i] = value;
      value += delta;
    }
  }

  private static void fillSparse(Input in, long[] values, int count, int depth) {
    Arrays.fill(values, 0, count, in.readSigned());
    int exceptions = in.readCount(count / 2);
    long[] gaps = read(in, exceptions, depth);
    long[] others = read(in, exceptions, depth);
    int next = 0;
    for (int i = 0; i < exceptions; i++) {
      in.require(gaps[i] >= 0 && gaps[i] < count - next, "an exception lies past the last row");
      next += (int) gaps[i];
      values[next++] = others[i];
    }
  }

  private static void fillFromDictionary(Input in, long[] values, int count, int depth) {
    long[] entries = read(in, in.readCount(count / 2), depth);
    fill(in, values, count, depth);
    requireBelow(in, values, count, entries.length);
    for (int i = 0; i < count; i++) {
      values[i] = entries[(int) values[i]];
    }
  }

  private static void requireBelow(Input in, long[] values, int count, int bound) {
    long signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= values[i] | (bound - 1L - values[i]);
    }
    in.require(signs >= 0, "an index or a length is out of range");
  }
}
