package dev.sluice.predicate.key;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of some rows, as canonical bytes and 64-bit hashes. Two keys have the same bytes exactly
 * if their parts are the same values: 7 is 7.0, 2^53+1 is not 2^53, null is absent, and an object's
 * members have no order. No key is a prefix of another with as many parts, so more may be appended.
 * The order of the bytes means nothing.
 *
 * <p>Each {@code load} replaces the last and reuses its arrays, so a row allocates nothing unless
 * its key holds a nested value. An instance belongs to one thread.
 */
public final class RowKeys {
  /** Brokers exchange these hashes, so this is part of the protocol. */
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private static final int NULLS = Kind.ABSENT.bit() | Kind.NULL.bit();
  private static final int INCOMPARABLE = NULLS | Kind.BYTES.bit() | Kind.NESTED.bit();

  private final KeyWriter writer = new KeyWriter();
  private int size;
  private int[] offsets = {0};
  private int[] kindMasks = {};
  private long[] hashes = {};

  /** Makes one that holds no keys yet. */
  public RowKeys() {}

  /** Returns the hash of a key's bytes. */
  public static long hash(byte[] bytes, int offset, int length) {
    return HASHER.hashBytesToLong(bytes, offset, length);
  }

  /** Returns the parts of a key, in the standard form of values; a whole number is a Long. */
  public static List<@Nullable Object> values(byte[] bytes, int offset, int length) {
    return KeyReader.values(bytes, offset, length);
  }

  /**
   * Takes the keys at the first {@code count} of {@code rows}; key i is that of {@code rows[i]}.
   */
  public void load(List<Expr> parts, Evaluator evaluator, int[] rows, int count) {
    load(parts.stream().map(part -> evaluator.evaluate(part, rows, count)).toList(), count);
  }

  /** Takes the keys of the first {@code count} rows of columns, one for each part. */
  public void load(List<Column> parts, int count) {
    if (hashes.length < count) {
      offsets = new int[count + 1];
      kindMasks = new int[count];
      hashes = new long[count];
    }
    Column[] columns = parts.toArray(new Column[0]);
    writer.clear();
    for (int row = 0; row < count; row++) {
      int kinds = 0;
      for (Column column : columns) {
        kinds |= 1 << column.kinds()[row];
        writer.cell(column, row);
      }
      kindMasks[row] = kinds;
      offsets[row + 1] = writer.size();
    }
    for (int row = 0; row < count; row++) {
      hashes[row] = hash(writer.bytes(), offsets[row], length(row));
    }
    size = count;
  }

  /** Returns the number of keys. */
  public int size() {
    return size;
  }

  /** Returns a key's hash. */
  public long hash(int index) {
    return hashes[index];
  }

  /** Returns whether some part of a key is null or absent. */
  public boolean hasNull(int index) {
    return (kindMasks[index] & NULLS) != 0;
  }

  /** Returns whether {@code =} can be true of every part: none is null, bytes or nested. */
  public boolean isComparable(int index) {
    return (kindMasks[index] & INCOMPARABLE) == 0;
  }

  /** Returns all the keys, end to end. The array is not a copy, and the next load overwrites it. */
  public byte[] bytes() {
    return writer.bytes();
  }

  /** Returns where a key starts in {@link #bytes}. */
  public int offset(int index) {
    return offsets[index];
  }

  /** Returns the number of a key's bytes. */
  public int length(int index) {
    return offsets[index + 1] - offsets[index];
  }

  /** Returns a copy of a key's bytes. */
  public byte[] copy(int index) {
    return Arrays.copyOfRange(writer.bytes(), offsets[index], offsets[index + 1]);
  }
}
