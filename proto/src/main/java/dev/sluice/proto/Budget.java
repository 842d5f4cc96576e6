package dev.sluice.proto;

import dev.sluice.readings.Column;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory of one decoded frame or stored batch, since a few bytes can stand for any
 * number of cells. The decoder pays before it allocates. The encoder pays the same sums, so it
 * never writes what the decoder would refuse.
 */
final class Budget {
  static final int LIMIT_BYTES = 64 << 20;

  /** Bounds the scratch arrays, of which coding a column takes a few. */
  static final int MAX_COLUMN_CELLS = 1 << 20;

  private static final int COLUMN_BYTES = 128;
  private static final int OBJECT_BYTES = 48;

  private final Function<String, RuntimeException> refusal;
  private long leftBytes = LIMIT_BYTES;

  Budget(Function<String, RuntimeException> refusal) {
    this.refusal = refusal;
  }

  long leftBytes() {
    return leftBytes;
  }

  void renew() {
    leftBytes = LIMIT_BYTES;
  }

  void payForColumn(long cells) {
    if (cells > MAX_COLUMN_CELLS) {
      throw refusal.apply(
          "a column of " + cells + " cells is over the limit of " + MAX_COLUMN_CELLS);
    }
    payForBytes(COLUMN_BYTES + cells * Column.CELL_BYTES);
  }

  void payForObjects(long count) {
    payForBytes(count * OBJECT_BYTES);
  }

  /** Pays for a member of a list or map, as if it shared its key and its text with no other. */
  void payForMember(String key, @Nullable Object value) {
    int length =
        value instanceof String text
            ? text.length()
            : value instanceof byte[] bytes ? bytes.length : 0;
    payForBytes((long) OBJECT_BYTES + key.length() + length);
  }

  void payForBytes(long bytes) {
    leftBytes -= bytes;
    if (leftBytes < 0) {
      throw refusal.apply(
          "a decoded frame or batch would take more than "
              + (LIMIT_BYTES >> 20)
              + " MiB, which is the limit");
    }
  }
}
