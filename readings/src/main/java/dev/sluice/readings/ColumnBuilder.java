package dev.sluice.readings;

import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills one column, by row. A cell that is never set is absent. Not thread-safe. */
public final class ColumnBuilder {
  private static final int MAX_TEXT_SLOTS = 1 << 14;
  private static final int MAX_PROBES = 8;

  private byte[] kinds;
  private long[] words;
  private Object[] objects = {};
  private int objectCount;

  // The weight of the first objects, brought up to date only when asked for.
  private long objectBytes;
  private int weighedCount;

  // Finds text seen before, as its index plus one. A miss only stores the text again.
  private int[] textSlots = {};

  /** Makes a builder with room for this many rows; it grows past that. */
  public ColumnBuilder(int capacity) {
    kinds = new byte[capacity];
    words = new long[capacity];
  }

  /** Sets a cell to a value that is in the standard form of {@link Values}. */
  public void set(int row, @Nullable Object value) {
    if (value instanceof Double number) {
      setDouble(row, number);
    } else if (value instanceof Long number) {
      setLong(row, number);
    } else if (value instanceof String text) {
      setText(row, text);
    } else if (value == null) {
      setWord(row, Kind.NULL, 0);
    } else if (value instanceof Boolean truth) {
      setWord(row, Kind.BOOLEAN, truth ? 1 : 0);
    } else if (value instanceof Instant time) {
      setWord(row, Kind.TIME, Values.epochNanos(time));
    } else {
      setWord(row, value instanceof byte[] ? Kind.BYTES : Kind.NESTED, addObject(value));
    }
  }

  /** Sets a cell to an integer. */
  public void setLong(int row, long value) {
    setWord(row, Kind.INTEGER, value);
  }

  /** Sets a cell to a double, or to null if that is not finite. */
  public void setDouble(int row, double value) {
    if (Double.isFinite(value)) {
      setWord(row, Kind.DOUBLE, Double.doubleToRawLongBits(value));
    } else {
      setWord(row, Kind.NULL, 0);
    }
  }

  /** Sets a cell to text. Equal texts mostly share one object. */
  public void setText(int row, String text) {
    setWord(row, Kind.TEXT, wordOf(text));
  }

  /** Sets a cell of a kind that needs no object, or of text by its {@link #wordOf}. */
  public void setWord(int row, Kind kind, long word) {
    if (row >= words.length) {
      grow(Math.max(row + 1, 2 * words.length));
    }
    kinds[row] = kind.code();
    words[row] = word;
  }

  /** Sets cells from a row on, as {@link #setWord} does, to a range of kinds' codes and words. */
  public void setWords(int row, byte[] codes, long[] cellWords, int from, int to) {
    if (row + to - from > words.length) {
      grow(Math.max(row + to - from, 2 * words.length));
    }
    System.arraycopy(codes, from, kinds, row, to - from);
    System.arraycopy(cellWords, from, words, row, to - from);
  }

  /** Sets a cell to one of another column, absent or not. */
  public void copy(int row, Column from, int fromRow) {
    Kind kind = from.kind(fromRow);
    if (kind.isObject()) {
      set(row, from.get(fromRow));
    } else {
      setWord(row, kind, from.words()[fromRow]);
    }
  }

  /** Returns the first {@code size} cells as a column. The builder must not be used afterwards. */
  public Column build(int size) {
    if (size > words.length || size < words.length / 2) {
      grow(size);
    }
    return Column.of(size, kinds, words, Arrays.copyOf(objects, objectCount));
  }

  long objectBytes() {
    while (weighedCount < objectCount) {
      objectBytes += Values.weight(objects[weighedCount++]);
    }
    return objectBytes;
  }

  private void grow(int capacity) {
    kinds = Arrays.copyOf(kinds, capacity);
    words = Arrays.copyOf(words, capacity);
  }

  private int addObject(Object object) {
    if (objectCount == objects.length) {
      objects = Arrays.copyOf(objects, Math.max(4, 4 * objectCount));
    }
    objects[objectCount] = object;
    return objectCount++;
  }

  /** Returns the word of a cell that holds this text, for any row of this column. */
  public int wordOf(String text) {
    if (2 * objectCount >= textSlots.length && textSlots.length < MAX_TEXT_SLOTS) {
      textSlots = new int[Math.max(16, 8 * textSlots.length)];
      for (int i = 0; i < objectCount; i++) {
        if (objects[i] instanceof String known) {
          textSlots[slotOf(known)] = i + 1;
        }
      }
    }
    int slot = slotOf(text);
    int index = textSlots[slot] - 1;
    if (index < 0 || !text.equals(objects[index])) {
      index = addObject(text);
      textSlots[slot] = index + 1;
    }
    return index;
  }

  /** Returns the slot that holds the text, else a free one, else one to overwrite. */
  private int slotOf(String text) {
    int mask = textSlots.length - 1;
    int slot = ((text.hashCode() * 0x9E3779B9) >>> 15) & mask;
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      if (textSlots[slot] == 0 || text.equals(objects[textSlots[slot] - 1])) {
        break;
      }
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
