package dev.sluice.readings;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Many readings, stored by column. Immutable, and safe to share between threads. */
public final class Batch {
  /** The batch of no readings. */
  public static final Batch EMPTY = of(0, List.of(), List.of());

  private static final int MAX_SCANNED_NAMES = 12;
  static final long COLUMN_OVERHEAD_BYTES = 96;

  private final int size;
  private final String[] names;
  private final Column[] columns;
  private final @Nullable Column times;
  private final @Nullable Column positions;
  private final @Nullable Provenance provenance;

  // Made on first use, for wide batches. A race makes the same map twice.
  private volatile @Nullable Map<String, Integer> indexByName;

  // Computed on first use, since each step of a batch's way asks for it.
  private volatile long weight;

  private Batch(
      int size,
      String[] names,
      Column[] columns,
      @Nullable Column times,
      @Nullable Column positions,
      @Nullable Provenance provenance) {
    this.size = size;
    this.names = names;
    this.columns = columns;
    this.times = times;
    this.positions = positions;
    this.provenance = provenance;
  }

  /** Makes a batch from distinct names, and a column of {@code size} cells for each. */
  public static Batch of(int size, List<String> names, List<Column> columns) {
    if (names.size() != columns.size()) {
      throw new IllegalArgumentException(
          names.size() + " names for " + columns.size() + " columns");
    }
    Column[] array = columns.toArray(new Column[0]);
    for (Column column : array) {
      requireSize(column, size);
    }
    return new Batch(size, names.toArray(new String[0]), array, null, null, null);
  }

  /** Makes a batch of these readings. */
  public static Batch of(List<Reading> readings) {
    BatchBuilder builder = new BatchBuilder();
    readings.forEach(builder::add);
    return builder.build();
  }

  /** Lays batches end to end. A field that a part lacks is absent in that part's rows. */
  public static Batch concat(List<Batch> parts) {
    if (parts.size() <= 1) {
      return parts.isEmpty() ? EMPTY : parts.get(0);
    }
    Map<String, List<Column.Placed>> fields = new LinkedHashMap<>();
    int size = 0;
    for (Batch part : parts) {
      for (int i = 0; i < part.width(); i++) {
        fields
            .computeIfAbsent(part.names[i], name -> new ArrayList<>())
            .add(new Column.Placed(size, part.columns[i]));
      }
      size += part.size;
    }
    int total = size;
    return new Batch(
        total,
        fields.keySet().toArray(new String[0]),
        fields.values().stream().map(placed -> Column.concat(total, placed)).toArray(Column[]::new),
        concatMeta(parts, part -> part.times),
        concatMeta(parts, part -> part.positions),
        parts.get(0).provenance);
  }

  private static @Nullable Column concatMeta(
      List<Batch> parts, Function<Batch, @Nullable Column> meta) {
    List<Column.Placed> placed = new ArrayList<>();
    int size = 0;
    for (Batch part : parts) {
      Column column = meta.apply(part);
      if (column != null) {
        placed.add(new Column.Placed(size, column));
      }
      size += part.size;
    }
    return placed.isEmpty() ? null : Column.concat(size, placed);
  }

  /** Returns the number of readings. */
  public int size() {
    return size;
  }

  /** Returns the number of fields. */
  public int width() {
    return names.length;
  }

  /** Returns the name of the field at an index below {@link #width}. */
  public String name(int index) {
    return names[index];
  }

  /** Returns the field at an index below {@link #width}. */
  public Column column(int index) {
    return columns[index];
  }

  /** Returns the field spelled exactly so, or null if the batch has none. */
  public @Nullable Column column(String name) {
    int index = indexOf(name);
    return index < 0 ? null : columns[index];
  }

  /** Returns the index of the field spelled exactly so, or -1. */
  @SuppressWarnings({"ReferenceEquality", "StringEquality"}) // Only a short cut.
  public int indexOf(String name) {
    for (int i = 0; i < Math.min(names.length, MAX_SCANNED_NAMES); i++) {
      if (names[i] == name) {
        return i;
      }
    }
    return indexOfEqual(name);
  }

  private int indexOfEqual(String name) {
    if (names.length <= MAX_SCANNED_NAMES) {
      int hash = name.hashCode();
      for (int i = 0; i < names.length; i++) {
        if (names[i].hashCode() == hash && names[i].equals(name)) {
          return i;
        }
      }
      return -1;
    }
    Map<String, Integer> index = indexByName;
    if (index == null) {
      // A HashMap stays quick even if the names were chosen to collide.
      index = new HashMap<>();
      for (int i = 0; i < names.length; i++) {
        index.put(names[i], i);
      }
      indexByName = index;
    }
    return index.getOrDefault(name, -1);
  }

  /**
   * Returns a meta column, or null if the batch does not carry it. Before a reading is stored, its
   * time may be absent. {@link Meta#ORIGIN} and {@link Meta#ID} are computed at each call.
   */
  public @Nullable Column meta(Meta meta) {
    return switch (meta) {
      case TIME -> times;
      case POSITION -> positions;
      case ORIGIN -> provenance == null ? null : Column.constant(size, provenance.originName());
      case ID -> provenance == null || positions == null ? null : ids(provenance, positions);
    };
  }

  private Column ids(Provenance from, Column at) {
    long[] words = new long[size];
    Object[] ids = new Object[size];
    for (int row = 0; row < size; row++) {
      words[row] = row;
      ids[row] = from.idAt(at.words()[row]);
    }
    return Column.of(size, Kind.TEXT, words, ids);
  }

  /** Returns the same readings with these times, or with none. */
  public Batch withTimes(@Nullable Column times) {
    return new Batch(size, names, columns, requireSize(times, size), positions, provenance);
  }

  /** Returns the same readings with these positions, or with none. */
  public Batch withPositions(@Nullable Column positions) {
    return new Batch(size, names, columns, times, requireSize(positions, size), provenance);
  }

  /** Returns the same readings, known to come from there. */
  public Batch withProvenance(Provenance provenance) {
    return new Batch(size, names, columns, times, positions, provenance);
  }

  /** Returns the same readings, cut to the wanted fields. Meta columns stay. Copies no cell. */
  public Batch keepFields(Predicate<String> wanted) {
    String[] keptNames = new String[names.length];
    Column[] kept = new Column[names.length];
    int count = 0;
    for (int i = 0; i < names.length; i++) {
      if (wanted.test(names[i])) {
        keptNames[count] = names[i];
        kept[count++] = columns[i];
      }
    }
    return count == names.length ? this : withFields(keptNames, kept, count);
  }

  /** Returns the same readings, with only the wanted members inside their fields. */
  public Batch prune(FieldFilter wanted) {
    Column[] pruned = columns.clone();
    for (int i = 0; i < names.length; i++) {
      FieldFilter members = wanted.inside(names[i]);
      Column column = columns[i];
      if (members != null && (column.kindMask() & Kind.NESTED.bit()) != 0) {
        Object[] objects = Arrays.stream(column.objects()).map(members::prune).toArray();
        pruned[i] = new Column(size, column.kindMask(), column.kinds(), column.words(), objects);
      }
    }
    return new Batch(size, names, pruned, times, positions, provenance);
  }

  /** Returns the same readings with another batch's fields too, whose names are new to them. */
  public Batch beside(Batch more) {
    if (more.size != size) {
      throw new IllegalArgumentException(more.size + " rows beside " + size);
    }
    int width = width() + more.width();
    String[] allNames = Arrays.copyOf(names, width);
    Column[] all = Arrays.copyOf(columns, width);
    System.arraycopy(more.names, 0, allNames, width(), more.width());
    System.arraycopy(more.columns, 0, all, width(), more.width());
    return new Batch(size, allNames, all, times, positions, provenance);
  }

  private Batch withFields(String[] newNames, Column[] newColumns, int count) {
    return new Batch(
        size,
        Arrays.copyOf(newNames, count),
        Arrays.copyOf(newColumns, count),
        times,
        positions,
        provenance);
  }

  /**
   * Returns the readings at the first {@code count} of {@code rows}, which rise strictly. Fields
   * that none of those readings has may be left out.
   */
  public Batch gather(int[] rows, int count) {
    if (count == size) {
      return this;
    }
    String[] keptNames = new String[names.length];
    Column[] kept = new Column[names.length];
    int width = 0;
    for (int i = 0; i < names.length; i++) {
      Column column = columns[i].gather(rows, count);
      if (!column.isAll(Kind.ABSENT)) {
        keptNames[width] = names[i];
        kept[width++] = column;
      }
    }
    return new Batch(
        count,
        Arrays.copyOf(keptNames, width),
        Arrays.copyOf(kept, width),
        times == null ? null : times.gather(rows, count),
        positions == null ? null : positions.gather(rows, count),
        provenance);
  }

  /** Returns the readings from row {@code from} up to, but not including, row {@code to}. */
  public Batch slice(int from, int to) {
    Objects.checkFromToIndex(from, to, size);
    return to - from == size ? this : gather(IntStream.range(from, to).toArray(), to - from);
  }

  /** Returns one row as a reading. It is a view, which keeps the whole batch in memory. */
  public Reading reading(int row) {
    return new BatchReading(this, Objects.checkIndex(row, size));
  }

  /** Returns a view of the rows as readings. */
  public List<Reading> readings() {
    return new AbstractList<>() {
      @Override
      public Reading get(int row) {
        return reading(row);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  /** Estimates the bytes that the batch takes in memory, for bounding queues and caches. */
  public long weight() {
    long bytes = weight;
    if (bytes == 0) {
      bytes = weigh();
      weight = bytes;
    }
    return bytes;
  }

  private long weigh() {
    long bytes = COLUMN_OVERHEAD_BYTES;
    for (int i = 0; i < columns.length; i++) {
      bytes += COLUMN_OVERHEAD_BYTES + names[i].length() + columns[i].weight();
    }
    return bytes
        + (times == null ? 0 : times.weight())
        + (positions == null ? 0 : positions.weight());
  }

  /** Returns what one field adds to the weight of a batch of one reading. */
  static long fieldWeight(String name, @Nullable Object object) {
    long objectBytes = object == null ? 0 : Values.weight(object);
    return COLUMN_OVERHEAD_BYTES + name.length() + Column.CELL_BYTES + objectBytes;
  }

  @Override
  public String toString() {
    return size + " readings of " + Arrays.toString(names);
  }

  private static @Nullable Column requireSize(@Nullable Column column, int size) {
    if (column != null && column.size() != size) {
      throw new IllegalArgumentException("a column of " + column.size() + " for " + size + " rows");
    }
    return column;
  }
}
