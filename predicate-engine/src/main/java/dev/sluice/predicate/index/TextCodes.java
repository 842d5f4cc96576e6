package dev.sluice.predicate.index;

/** Stands a coordinate in for each text that some tile names. */
final class TextCodes {
  private final Numbering<String> numbers = new Numbering<>();
  private long version;

  /** Returns a number that changes whenever the codes may have. */
  long version() {
    return version;
  }

  /** Returns the text's coordinate, which stands until each such call has had its release. */
  double acquire(String text) {
    version++;
    return coordinate(numbers.acquire(text));
  }

  void release(double coordinate) {
    version++;
    numbers.release(Integer.reverse((int) coordinate));
  }

  /** Returns the text's coordinate, or NaN if no tile names it. */
  double find(String text) {
    int number = numbers.numberOf(text);
    return number < 0 ? Double.NaN : coordinate(number);
  }

  /** Reversed, rising numbers fall evenly over their range, which keeps the trees balanced. */
  private static double coordinate(int number) {
    return Integer.reverse(number);
  }
}
