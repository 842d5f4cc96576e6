package dev.sluice.proto;

import java.util.stream.DoubleStream;

/**
 * Sequences of finite doubles, given as their raw bits.
 *
 * <p>Sensors report decimals, so a double is written as an integer of digits over a power of ten,
 * and a correction: the difference between its bits and those of that quotient. Corrections are
 * nearly all zero and then cost nothing, yet they make the form exact for every double, be it
 * {@code -0.0}, 0.1 + 0.2 or 1e300. A sample picks the power, so the cost is a multiplication and a
 * division a value.
 */
final class Doubles {
  // Forms up to MAX_SCALE are the number of decimal places.
  private static final int MAX_SCALE = 18;
  private static final int RAW = 19;
  private static final int DICTIONARY = 20;

  private static final double[] POWERS =
      DoubleStream.iterate(1, power -> power * 10).limit(MAX_SCALE + 1).toArray();

  private static final int SAMPLES = 32;
  private static final int MIN_FOR_DICTIONARY = 16;

  /** A double this many units in the last place from a decimal is that decimal, after rounding. */
  private static final int NEAR_ULPS = 4;

  /** With more digits than this, any double is near some decimal. */
  private static final double MAX_DIGITS = 0x1p46;

  private static final double BITS_PER_PLACE = Math.log(10) / Math.log(2);
  private static final int EXCEPTION_BITS = 56;

  /**
   * Adding this to a double below 2^51 rounds it, and leaves the integer in the low bits. That is
   * several times quicker than the casts between double and long.
   */
  private static final double ROUNDER = 0x1.8p52;

  private static final long ROUNDER_BITS = Double.doubleToRawLongBits(ROUNDER);

  private Doubles() {}

  static void write(Output out, long[] bits, int count) {
    Plan best = plan(bits, count, out.effort);
    boolean search =
        out.effort == Effort.SMALL && count >= MIN_FOR_DICTIONARY && best.bytes() > count / 4;
    Distinct distinct = search ? Distinct.among(bits, count) : null;
    if (distinct != null) {
      long[] entries = distinct.values();
      best =
          best.or(
              Plan.header(DICTIONARY, entries.length)
                  .then(plan(entries, entries.length, out.effort))
                  .then(IntegerPlanner.ordered(distinct.indexes(), count)));
    }
    best.writeTo(out);
  }

  static long[] read(Input in, int count) {
    int form = in.readByte();
    if (form != DICTIONARY) {
      return read(in, count, form);
    }
    int size = in.readCount(count / 2);
    long[] entries = read(in, size, in.readByte());
    long[] bits = Integers.readBelow(in, count, size);
    for (int i = 0; i < count; i++) {
      bits[i] = entries[(int) bits[i]];
    }
    return bits;
  }

  private static long[] read(Input in, int count, int form) {
    in.require(form <= RAW, "an unknown form of doubles");
    long[] bits = Integers.read(in, count);
    if (form != RAW) {
      double power = POWERS[form];
      for (int i = 0; i < count; i++) {
        bits[i] = quotientBits(bits[i], power);
      }
      if (Integers.skipZeros(in, count)) {
        return bits;
      }
      long[] corrections = Integers.read(in, count);
      for (int i = 0; i < count; i++) {
        bits[i] += corrections[i];
      }
    }
    for (int i = 0; i < count; i++) {
      in.require(Double.isFinite(Double.longBitsToDouble(bits[i])), "a double is not finite");
    }
    return bits;
  }

  private static Plan plan(long[] bits, int count, Effort effort) {
    int form = chooseForm(bits, count);
    Plan tag = new Plan(1, out -> out.writeByte(form));
    if (form == RAW) {
      return tag.then(digitsPlan(bits, count, effort));
    }
    double power = POWERS[form];
    long[] digits = new long[count];
    if (findExactDigits(bits, power, digits)) {
      return tag.then(digitsPlan(digits, count, effort)).then(IntegerPlanner.zeros(count));
    }
    long[] corrections = new long[count];
    long previous = 0;
    for (int i = 0; i < count; i++) {
      double scaled = Math.rint(Double.longBitsToDouble(bits[i]) * power);
      // A huge value would widen all the digits; it goes into its correction alone.
      previous = Math.abs(scaled) < 0x1p53 ? (long) scaled : previous;
      digits[i] = previous;
    }
    for (int i = 0; i < count; i++) {
      corrections[i] = bits[i] - quotientBits(digits[i], power);
    }
    return tag.then(digitsPlan(digits, count, effort))
        .then(IntegerPlanner.mostlyZero(corrections, count, effort));
  }

  /** Fills the digits, and returns whether they give every value back with no correction. */
  private static boolean findExactDigits(long[] bits, double power, long[] digits) {
    long faults = 0;
    for (int i = 0; i < digits.length; i++) {
      double shifted = Double.longBitsToDouble(bits[i]) * power + ROUNDER;
      long whole = Double.doubleToRawLongBits(shifted) - ROUNDER_BITS;
      digits[i] = whole;
      faults |=
          bitsPastRounder(whole)
              | (bits[i] ^ Double.doubleToRawLongBits((shifted - ROUNDER) / power));
    }
    return faults == 0;
  }

  /** Leaves dictionaries to {@link #write}, where one serves the corrections too. */
  private static Plan digitsPlan(long[] digits, int count, Effort effort) {
    return effort == Effort.FAST
        ? IntegerPlanner.plan(digits, count, effort)
        : IntegerPlanner.ordered(digits, count);
  }

  /** Weighs, over a sample, the bits that each place adds against the exceptions that it spares. */
  private static int chooseForm(long[] bits, int count) {
    int samples = Math.min(count, SAMPLES);
    int[] countByScale = new int[RAW + 1];
    for (int i = 0; i < samples; i++) {
      countByScale[scaleOf(bits[count <= SAMPLES ? i : Distinct.scatter(i, count)])]++;
    }
    int best = RAW;
    double leastBits = (double) samples * EXCEPTION_BITS;
    int exceptions = samples;
    for (int scale = 0; scale <= MAX_SCALE && exceptions > countByScale[RAW]; scale++) {
      exceptions -= countByScale[scale];
      double cost = samples * scale * BITS_PER_PLACE + (double) exceptions * EXCEPTION_BITS;
      if (cost < leastBits && 2 * exceptions <= samples) {
        best = scale;
        leastBits = cost;
      }
    }
    return best;
  }

  /** Returns the fewest decimal places that come near a double, or {@link #RAW}. */
  private static int scaleOf(long bits) {
    double value = Double.longBitsToDouble(bits);
    for (int scale = 0; scale <= MAX_SCALE; scale++) {
      double digits = Math.rint(value * POWERS[scale]);
      if (Math.abs(digits) >= (scale == 0 ? 0x1p53 : MAX_DIGITS)) {
        break;
      }
      long correction = bits - Double.doubleToRawLongBits(digits / POWERS[scale]);
      if (correction >= -NEAR_ULPS && correction <= NEAR_ULPS) {
        return scale;
      }
    }
    return RAW;
  }

  private static long quotientBits(long digits, double power) {
    double whole =
        bitsPastRounder(digits) == 0
            ? Double.longBitsToDouble(ROUNDER_BITS + digits) - ROUNDER
            : (double) digits;
    return Double.doubleToRawLongBits(whole / power);
  }

  /** Returns 0 for just those integers that {@link #ROUNDER} can convert. */
  private static long bitsPastRounder(long whole) {
    return (whole + (1L << 51)) >>> 52;
  }
}
