package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.List;

/**
 * Sums up JSON Lines without parsing them. The order of rows and of fields does not count, nor do
 * the fields that Sluice adds, whose names start with {@code @}; which row a value is in does.
 */
final class Digest {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private long rows;
  private long sum;
  private long rowSum;
  private long pieceHash;
  private int pieceLength;
  private boolean pieceIsAdded;

  static Digest of(List<Reading> readings) throws IOException {
    byte[] text = Json.lines(readings);
    Digest digest = new Digest();
    digest.add(text, 0, text.length);
    return digest;
  }

  /** Takes more text, which may end anywhere. */
  void add(byte[] text, int from, int to) {
    for (int i = from; i < to; i++) {
      byte next = text[i];
      if (next == ',' || next == '{' || next == '}') {
        endPiece();
      } else if (next == '\n') {
        rows++;
        sum += mix(rowSum);
        rowSum = 0;
      } else if (next != ' ') { // HTTP breaks a silence with a space.
        pieceIsAdded |= pieceLength++ == 1 && next == '@';
        pieceHash = 31 * pieceHash + next;
      }
    }
  }

  /** Takes the whole rows of another. */
  void add(Digest other) {
    rows += other.rows;
    sum += other.sum;
  }

  long rows() {
    return rows;
  }

  boolean agreesWith(Digest other) {
    return rows == other.rows && sum == other.sum;
  }

  private void endPiece() {
    rowSum += pieceIsAdded ? 0 : mix(pieceHash);
    pieceHash = 0;
    pieceLength = 0;
    pieceIsAdded = false;
  }

  private static long mix(long value) {
    long product = value * MIXER;
    return product ^ (product >>> Integer.SIZE);
  }
}
