package dev.sluice.proto;

/**
 * The values {@code base + n * step}: a frame of reference with a common divisor, such as times in
 * whole milliseconds.
 *
 * <p>An exact division is a shift and a multiplication by the step's inverse modulo 2^64, and the
 * same product tells whether a division is exact. So finding a grid and using it each cost a
 * multiplication a value.
 */
record Grid(long base, long step, int shift, long inverse) {
  private static Grid of(long base, long step) {
    int shift = Long.numberOfTrailingZeros(step);
    long odd = step >>> shift;
    // Newton's iteration doubles the number of right bits, from the 3 that odd * odd has.
    long inverse = odd;
    for (int bits = 3; bits < Long.SIZE && odd != 1; bits *= 2) {
      inverse *= 2 - odd * inverse;
    }
    return new Grid(base, step, shift, inverse);
  }

  /** Returns the coarsest grid that holds the values, which lie from min to a greater max. */
  static Grid through(long[] values, int count, long min, long max) {
    long range = max - min;
    Grid grid = of(min, range < 0 ? 1 : range);
    long mostSteps = 1;
    for (int i = 0; i < count && grid.step != 1; i++) {
      long offset = values[i] - min;
      long steps = Long.rotateRight(offset * grid.inverse, grid.shift);
      if (steps < 0 || steps > mostSteps) {
        grid = of(min, gcd(grid.step, offset));
        mostSteps = range / grid.step;
      }
    }
    return grid;
  }

  /** Returns how many steps above the base a value of the grid lies, unsigned. */
  long steps(long value) {
    return ((value - base) >>> shift) * inverse;
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
