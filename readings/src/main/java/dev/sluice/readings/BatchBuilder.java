package dev.sluice.readings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers readings into a batch, and is then ready for the next. Not thread-safe.
 *
 * <p>Add whole readings with {@link #add}, or, with no object per reading, set cells of row {@link
 * #size} through {@link #field} and close the row with {@link #endRow}.
 */
public final class BatchBuilder {
  /** The rows at which a batch is full. */
  public static final int FULL_ROWS = 4096;

  /**
   * The estimated bytes at which a batch is full. Absent cells count, so sparse ones stay small.
   */
  public static final int FULL_BYTES = 1 << 20;

  private static final int MIN_CAPACITY = 4;

  private final Map<String, Integer> indexByName = new HashMap<>();
  private String[] names = new String[8];
  private ColumnBuilder[] columns = new ColumnBuilder[8];
  private @Nullable ColumnBuilder times;
  private int width;
  private int size;

  // Readings mostly repeat their neighbour's fields in order, and batches their forerunner's size.
  private int expectedIndex;
  private int expectedSize = MIN_CAPACITY;

  /** Makes an empty builder. */
  public BatchBuilder() {}

  /** Returns the number of closed rows, which is also the index of the open one. */
  public int size() {
    return size;
  }

  /** Returns whether it is time to {@link #build}. More rows can still be added. */
  public boolean isFull() {
    return size >= FULL_ROWS || bytes() >= FULL_BYTES;
  }

  /** Returns the estimate that is held against {@link #FULL_BYTES}. */
  public long bytes() {
    long bytes = (long) size * width * Column.CELL_BYTES;
    for (int i = 0; i < width; i++) {
      bytes += columns[i].objectBytes();
    }
    return bytes;
  }

  /** Adds a reading as a row. */
  public void add(Reading reading) {
    reading.writeTo(this);
    endRow();
  }

  /** Returns a field's column, making it if needed. It is valid until {@link #build}. */
  public ColumnBuilder field(String name) {
    int index = expectedIndex;
    if (index >= width || !name.equals(names[index])) {
      Integer known = indexByName.get(name);
      index = known != null ? known : addField(name);
    }
    expectedIndex = index + 1;
    return columns[index];
  }

  /** Sets the open row's {@code @time}. A row without one takes its arrival at the broker. */
  public void setTime(long epochNanos) {
    if (times == null) {
      times = new ColumnBuilder(expectedSize);
    }
    times.setWord(size, Kind.TIME, epochNanos);
  }

  /** Closes the open row. */
  public void endRow() {
    size++;
    expectedIndex = 0;
  }

  /** Returns the closed rows as a batch, and starts afresh. Cells of the open row are dropped. */
  public Batch build() {
    List<String> keptNames = new ArrayList<>(width);
    List<Column> kept = new ArrayList<>(width);
    for (int i = 0; i < width; i++) {
      Column column = columns[i].build(size);
      if (!column.isAll(Kind.ABSENT)) {
        keptNames.add(names[i]);
        kept.add(column);
      }
    }
    Batch batch = Batch.of(size, keptNames, kept);
    if (times != null) {
      batch = batch.withTimes(times.build(size));
    }
    expectedSize = Math.max(MIN_CAPACITY, Math.min(size, FULL_ROWS));
    columns = new ColumnBuilder[columns.length];
    indexByName.clear();
    times = null;
    width = 0;
    size = 0;
    expectedIndex = 0;
    return batch;
  }

  private int addField(String name) {
    if (width == names.length) {
      names = Arrays.copyOf(names, 2 * width);
      columns = Arrays.copyOf(columns, 2 * width);
    }
    boolean roomy = (long) width * expectedSize * Column.CELL_BYTES < FULL_BYTES;
    names[width] = name;
    columns[width] = new ColumnBuilder(roomy ? expectedSize : MIN_CAPACITY);
    indexByName.put(name, width);
    return width++;
  }
}
