package dev.sluice.readings;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A reading that a program made: names and values in turn, in one array. */
final class ArrayReading extends Reading {
  private static final int MAX_SCANNED_CELLS = 64;

  private final @Nullable Object[] cells;
  private final long fieldBytes;
  private final @Nullable Instant time;

  private ArrayReading(@Nullable Object[] cells, long fieldBytes, @Nullable Instant time) {
    this.cells = cells;
    this.fieldBytes = fieldBytes;
    this.time = time;
  }

  static ArrayReading copyOf(@Nullable Object[] namesAndValues) {
    if (namesAndValues.length % 2 != 0) {
      throw new IllegalArgumentException(
          "'" + namesAndValues[namesAndValues.length - 1] + "' has no value");
    }
    @Nullable Object[] cells = new Object[namesAndValues.length];
    Set<String> seen = cells.length > MAX_SCANNED_CELLS ? new HashSet<>() : null;
    long hashBits = 0;
    long fieldBytes = 0;
    for (int i = 0; i < cells.length; i += 2) {
      if (!(namesAndValues[i] instanceof String name)) {
        throw new IllegalArgumentException("a name must be text, not " + namesAndValues[i]);
      }
      long bit = 1L << name.hashCode();
      if (seen != null ? !seen.add(name) : (hashBits & bit) != 0 && indexOf(cells, name) >= 0) {
        throw new IllegalArgumentException("'" + name + "' is given twice");
      }
      hashBits |= bit;
      cells[i] = name;
      try {
        cells[i + 1] = Values.of(namesAndValues[i + 1]);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("'" + name + "': " + e.getMessage(), e);
      }
      Object value = cells[i + 1];
      boolean word =
          value instanceof Number || value instanceof Boolean || value instanceof Instant;
      fieldBytes += Batch.fieldWeight(name, word ? null : value);
    }
    return new ArrayReading(cells, fieldBytes, null);
  }

  private static int indexOf(@Nullable Object[] cells, String name) {
    for (int i = 0; i < cells.length; i += 2) {
      if (name.equals(cells[i])) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public Reading at(Instant time) {
    return new ArrayReading(cells, fieldBytes, (Instant) Values.of(time));
  }

  @Override
  public Optional<Instant> time() {
    return Optional.ofNullable(time);
  }

  @Override
  public List<String> fields() {
    return IntStream.range(0, cells.length / 2).mapToObj(i -> name(2 * i)).toList();
  }

  @Override
  public @Nullable Object get(String field) {
    int index = indexOf(cells, field);
    return index < 0 ? null : cells[index + 1];
  }

  @Override
  public long weight() {
    return Batch.COLUMN_OVERHEAD_BYTES + fieldBytes + (time == null ? 0 : Column.CELL_BYTES);
  }

  @Override
  void writeTo(BatchBuilder builder) {
    int row = builder.size();
    for (int i = 0; i < cells.length; i += 2) {
      builder.field(name(i)).set(row, cells[i + 1]);
    }
    if (time != null) {
      builder.setTime(Values.epochNanos(time));
    }
  }

  @Override
  void forEach(BiConsumer<String, @Nullable Object> visitor) {
    for (int i = 0; i < cells.length; i += 2) {
      visitor.accept(name(i), cells[i + 1]);
    }
  }

  private String name(int index) {
    return (String) requireNonNull(cells[index]);
  }
}
