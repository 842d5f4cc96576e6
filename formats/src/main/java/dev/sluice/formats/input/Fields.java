package dev.sluice.formats.input;

import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Kind;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields of the reading at hand, in reused arrays. They join a batch only once the reading is
 * known to be whole and good.
 */
final class Fields {
  private String[] names = new String[16];
  private long[] words = new long[16];
  private @Nullable Object[] objects = new Object[16];

  // INTEGER and DOUBLE are in words; NULL stands for anything in objects.
  private Kind[] kinds = new Kind[16];
  private int size;
  private boolean namesChanged;

  void clear() {
    size = 0;
    namesChanged = false;
  }

  void addLong(String name, long value) {
    int index = append(name, Kind.INTEGER);
    words[index] = value;
  }

  /** Adds a finite double. */
  void addDouble(String name, double value) {
    int index = append(name, Kind.DOUBLE);
    words[index] = Double.doubleToRawLongBits(value);
  }

  void addNumber(String name, Numeral number) {
    if (number.isInteger()) {
      addLong(name, number.longValue());
    } else {
      addDouble(name, number.doubleValue());
    }
  }

  /** Adds a value in the standard form of {@link dev.sluice.readings.Values}. */
  void add(String name, @Nullable Object value) {
    int index = append(name, Kind.NULL);
    objects[index] = value;
  }

  /** Returns whether any name differs from the one that last had its place. */
  boolean namesChanged() {
    return namesChanged;
  }

  List<String> names() {
    return Arrays.asList(names).subList(0, size);
  }

  /** Returns the value of one of the {@link #names}. */
  @Nullable Object get(String name) {
    int index = size - 1;
    while (!names[index].equals(name)) {
      index--;
    }
    return switch (kinds[index]) {
      case INTEGER -> words[index];
      case DOUBLE -> Double.longBitsToDouble(words[index]);
      default -> objects[index];
    };
  }

  /** Sets the cells of the builder's open row. */
  void writeTo(BatchBuilder builder) {
    int row = builder.size();
    for (int i = 0; i < size; i++) {
      if (kinds[i] == Kind.NULL) {
        builder.field(names[i]).set(row, objects[i]);
      } else {
        builder.field(names[i]).setWord(row, kinds[i], words[i]);
      }
    }
  }

  private int append(String name, Kind kind) {
    if (size == names.length) {
      names = Arrays.copyOf(names, 2 * size);
      words = Arrays.copyOf(words, 2 * size);
      objects = Arrays.copyOf(objects, 2 * size);
      kinds = Arrays.copyOf(kinds, 2 * size);
    }
    if (!name.equals(names[size])) {
      names[size] = name;
      namesChanged = true;
    }
    if (kinds[size] != kind) {
      kinds[size] = kind;
    }
    return size++;
  }
}
