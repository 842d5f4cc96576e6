package dev.sluice.readings;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One field's values over the rows of a batch. Immutable, and safe to share between threads.
 *
 * <p>Each cell is a {@link Kind} and a 64-bit word, so one class holds a field that is an integer
 * here, a double there and text elsewhere. Loops check {@link #kindMask} once and then run over
 * {@link #words} alone. The arrays are handed out uncopied: never write to them, and never read
 * past {@link #size}, since they may be longer.
 */
public final class Column {
  /** The bytes that one cell takes, apart from its object. */
  public static final int CELL_BYTES = Long.BYTES + 1;

  private static final Object[] NO_OBJECTS = {};
  private static final int OBJECT_KINDS = Kind.TEXT.bit() | Kind.BYTES.bit() | Kind.NESTED.bit();
  private static final byte FIRST_OBJECT_KIND = Kind.TEXT.code();

  private final int size;
  private final int kindMask;
  private final byte[] kinds;
  private final long[] words;
  private final Object[] objects;

  // Computed on first use. A race computes the same value twice.
  private int objectBytes = -1;

  Column(int size, int kindMask, byte[] kinds, long[] words, Object[] objects) {
    this.size = size;
    this.kindMask = kindMask;
    this.kinds = kinds;
    this.words = words;
    this.objects = objects;
  }

  /** Wraps arrays, which the caller gives up, as a column of any mix of kinds. */
  public static Column of(int size, byte[] kinds, long[] words, Object[] objects) {
    int mask = 0;
    for (int row = 0; row < size; row++) {
      mask |= 1 << kinds[row];
    }
    return new Column(size, mask, kinds, words, objects);
  }

  /** Wraps arrays, which the caller gives up, as a column whose cells are all of one kind. */
  public static Column of(int size, Kind kind, long[] words, Object[] objects) {
    byte[] kinds = new byte[size];
    Arrays.fill(kinds, kind.code());
    return new Column(size, size == 0 ? 0 : kind.bit(), kinds, words, objects);
  }

  /** Wraps words, which the caller gives up, as a column of one kind that needs no objects. */
  public static Column of(int size, Kind kind, long[] words) {
    return of(size, kind, words, NO_OBJECTS);
  }

  /** Returns a column in which every cell is absent. */
  public static Column absent(int size) {
    return of(size, Kind.ABSENT, new long[size]);
  }

  /** Returns a column that repeats one value, which is in the standard form of {@link Values}. */
  public static Column constant(int size, @Nullable Object value) {
    ColumnBuilder builder = new ColumnBuilder(1);
    builder.set(0, value);
    Column one = builder.build(1);
    long[] words = new long[size];
    Arrays.fill(words, one.words[0]);
    return of(size, one.kind(0), words, one.objects);
  }

  /** Returns the number of cells. */
  public int size() {
    return size;
  }

  /** Returns the union of the {@link Kind#bit}s of the cells. */
  public int kindMask() {
    return kindMask;
  }

  /** Returns whether every cell is of this kind. */
  public boolean isAll(Kind kind) {
    return (kindMask & ~kind.bit()) == 0;
  }

  /** Returns each cell's {@link Kind#code}. */
  public byte[] kinds() {
    return kinds;
  }

  /** Returns each cell's word, whose meaning its {@link Kind} gives. */
  public long[] words() {
    return words;
  }

  /** Returns the objects that words index. An entry may be unused, or equal to another. */
  public Object[] objects() {
    return objects;
  }

  /** Returns one cell's kind. */
  public Kind kind(int row) {
    return Kind.of(kinds[row]);
  }

  /** Returns one cell in the standard form of {@link Values}; null if it is absent or null. */
  public @Nullable Object get(int row) {
    long word = words[row];
    return switch (kind(row)) {
      case ABSENT, NULL -> null;
      case BOOLEAN -> word != 0;
      case INTEGER -> word;
      case DOUBLE -> Double.longBitsToDouble(word);
      case TIME -> Values.instant(word);
      case TEXT, BYTES, NESTED -> objects[(int) word];
    };
  }

  /** Returns the cells at the first {@code count} of {@code rows}, in that order. */
  public Column gather(int[] rows, int count) {
    long[] pickedWords = new long[count];
    for (int i = 0; i < count; i++) {
      pickedWords[i] = words[rows[i]];
    }
    byte[] pickedKinds = new byte[count];
    int mask = 0;
    if (count > 0 && Integer.bitCount(kindMask) == 1) {
      Arrays.fill(pickedKinds, kinds[0]);
      mask = kindMask;
    } else {
      for (int i = 0; i < count; i++) {
        pickedKinds[i] = kinds[rows[i]];
        mask |= 1 << pickedKinds[i];
      }
    }
    if ((mask & OBJECT_KINDS) == 0) {
      return new Column(count, mask, pickedKinds, pickedWords, NO_OBJECTS);
    } else if (count >= objects.length) {
      return new Column(count, mask, pickedKinds, pickedWords, objects);
    }
    // A few rows must not keep a large dictionary alive, nor weigh as much as it does.
    return new Column(count, mask, pickedKinds, pickedWords, usedObjects(pickedKinds, pickedWords));
  }

  /** Returns the objects that cells use, each once, and renumbers the cells to match. */
  private Object[] usedObjects(byte[] cellKinds, long[] cellWords) {
    int count = cellKinds.length;
    Object[] used = new Object[count];
    // An open-addressed table of indexes into used, plus one, keyed by the old index.
    int[] slots = new int[4 * Integer.highestOneBit(count)];
    int shift = Integer.numberOfLeadingZeros(slots.length) + 1;
    int[] oldIndexes = new int[count];
    int size = 0;
    for (int i = 0; i < count; i++) {
      if (cellKinds[i] >= FIRST_OBJECT_KIND) {
        int old = (int) cellWords[i];
        int slot = (old * 0x9E3779B9) >>> shift;
        while (slots[slot] != 0 && oldIndexes[slots[slot] - 1] != old) {
          slot = (slot + 1) & (slots.length - 1);
        }
        if (slots[slot] == 0) {
          oldIndexes[size] = old;
          used[size++] = objects[old];
          slots[slot] = size;
        }
        cellWords[i] = slots[slot] - 1L;
      }
    }
    return Arrays.copyOf(used, size);
  }

  /** Lays columns end to end, each from its own first row. Cells that none reaches are absent. */
  static Column concat(int size, List<Placed> parts) {
    byte[] kinds = new byte[size];
    long[] words = new long[size];
    Object[] objects = new Object[parts.stream().mapToInt(p -> p.column.objects.length).sum()];
    int objectCount = 0;
    for (Placed part : parts) {
      Column column = part.column;
      System.arraycopy(column.kinds, 0, kinds, part.firstRow, column.size);
      System.arraycopy(column.words, 0, words, part.firstRow, column.size);
      System.arraycopy(column.objects, 0, objects, objectCount, column.objects.length);
      for (int row = 0; objectCount > 0 && row < column.size; row++) {
        if (column.kinds[row] >= FIRST_OBJECT_KIND) {
          words[part.firstRow + row] += objectCount;
        }
      }
      objectCount += column.objects.length;
    }
    return of(size, kinds, words, objects);
  }

  record Placed(int firstRow, Column column) {}

  /** Estimates the bytes that the column takes in memory. */
  public long weight() {
    int bytes = objectBytes;
    if (bytes < 0) {
      long sum = 0;
      for (Object object : objects) {
        sum += Values.weight(object);
      }
      bytes = (int) Math.min(sum, Integer.MAX_VALUE);
      objectBytes = bytes;
    }
    return (long) size * CELL_BYTES + bytes;
  }
}
