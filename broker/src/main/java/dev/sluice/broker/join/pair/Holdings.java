package dev.sluice.broker.join.pair;

import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.join.spill.Pages;
import dev.sluice.broker.join.spill.Tuples;
import dev.sluice.broker.join.vector.Keying;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The readings of one origin and side that have come to this broker, by key and by position. It may
 * block, and belongs to one strand.
 *
 * <p>They lie in pages that are small, since one may be read from disk for a single row. A
 * <i>handle</i> names a page and a row, and says whether a vector chose the reading and about what
 * it weighs.
 */
public final class Holdings implements AutoCloseable {
  private static final int ROW_BITS = 8;
  private static final int WEIGHT_BITS = 5;
  private static final int ROW_SHIFT = WEIGHT_BITS + 1;
  private static final int PAGE_SHIFT = ROW_SHIFT + ROW_BITS;
  private static final long MAX_PAGE_WEIGHT = 64 << 10;
  private static final int MAX_COUNTED_FIELDS = 1 << 12;

  /** Bucket, hash, position, handle. */
  final Tuples byKey;

  /** Position, bucket, hash, handle. */
  final Tuples byPosition;

  private final Tuples positions;
  private final Tuples paired;
  private final Pages pages;
  private final Keying keying;
  private final Tally tally;
  private final Set<String> fields = new HashSet<>();
  private final long[] single = new long[1];
  private final long[] tuple = new long[4];

  /** Makes one that holds nothing. */
  public Holdings(Keying keying, Memory memory, Tally tally) {
    this.keying = keying;
    this.tally = tally;
    this.byKey = new Tuples(4, memory);
    this.byPosition = new Tuples(4, memory);
    this.positions = new Tuples(1, memory);
    this.paired = new Tuples(1, memory);
    this.pages = new Pages(memory);
  }

  /** Keeps the readings of a batch that are not here yet; {@code sifted} if a vector chose them. */
  public void add(Batch batch, boolean sifted) throws IOException {
    long[] at = Keying.words(batch, Meta.POSITION);
    int[] rows = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      single[0] = at[row];
      if (positions.add(single)) {
        rows[count++] = row;
      }
    }
    for (int i = 0; i < batch.width() && fields.size() < MAX_COUNTED_FIELDS; i++) {
      fields.add(batch.name(i));
    }
    tally.readings.add(count);
    tally.unpaired.add(sifted ? count : 0);
    Batch fresh = batch.gather(rows, count);
    for (int from = 0; from < count; from += 1 << ROW_BITS) {
      addPage(fresh.slice(from, Math.min(count, from + (1 << ROW_BITS))), sifted);
    }
  }

  private void addPage(Batch page, boolean sifted) throws IOException {
    int size = page.size();
    long weight = page.weight();
    if (size > 1 && weight > MAX_PAGE_WEIGHT) {
      addPage(page.slice(0, size / 2), sifted);
      addPage(page.slice(size / 2, size), sifted);
      return;
    }
    int weightLog = Long.SIZE - Long.numberOfLeadingZeros(weight / size / 2);
    long firstHandle = pages.add(page) << PAGE_SHIFT | (long) weightLog << 1 | (sifted ? 1 : 0);
    keying.forEach(
        new Evaluator(page),
        IntStream.range(0, size).toArray(),
        size,
        (row, position, bucket, hash) -> {
          tuple[3] = firstHandle | (long) row << ROW_SHIFT;
          byKey.put(set(bucket, hash, position));
          byPosition.put(set(position, bucket, hash));
        });
  }

  private long[] set(long first, long second, long third) {
    tuple[0] = first;
    tuple[1] = second;
    tuple[2] = third;
    return tuple;
  }

  /** Returns about what a reading takes in a batch that has every field held here. */
  long weight(long handle) {
    long own = 1L << (handle >>> 1 & ((1 << WEIGHT_BITS) - 1));
    return Math.max(own, (long) fields.size() * Column.CELL_BYTES);
  }

  /** Notes that a reading has met a true partner. */
  void onPaired(long handle) throws IOException {
    if ((handle & 1) != 0) {
      single[0] = handle;
      tally.unpaired.add(paired.add(single) ? -1 : 0);
    }
  }

  /** Returns the readings that have these handles, in that order. Each page is read once. */
  Batch take(LongArrayList handles) throws IOException {
    int size = handles.size();
    long[] all = handles.elements();
    int[] order = IntStream.range(0, size).toArray();
    IntArrays.unstableSort(order, (a, b) -> Long.compare(all[a], all[b]));
    Map<String, ColumnBuilder> columns = new LinkedHashMap<>();
    long[] times = new long[size];
    long[] at = new long[size];
    for (int from = 0, to = 0; from < size; from = to) {
      long number = all[order[from]] >>> PAGE_SHIFT;
      Batch page = pages.get(number);
      long[] pageTimes = Keying.words(page, Meta.TIME);
      long[] pagePositions = Keying.words(page, Meta.POSITION);
      for (; to < size && all[order[to]] >>> PAGE_SHIFT == number; to++) {
        times[order[to]] = pageTimes[row(all[order[to]])];
        at[order[to]] = pagePositions[row(all[order[to]])];
      }
      for (int field = 0; field < page.width(); field++) {
        ColumnBuilder column =
            columns.computeIfAbsent(page.name(field), name -> new ColumnBuilder(size));
        for (int i = from; i < to; i++) {
          column.copy(order[i], page.column(field), row(all[order[i]]));
        }
      }
    }
    List<Column> built = columns.values().stream().map(column -> column.build(size)).toList();
    return Batch.of(size, List.copyOf(columns.keySet()), built)
        .withTimes(Column.of(size, Kind.TIME, times))
        .withPositions(Column.of(size, Kind.INTEGER, at));
  }

  private static int row(long handle) {
    return (int) (handle >>> ROW_SHIFT) & ((1 << ROW_BITS) - 1);
  }

  @Override
  public void close() {
    List.of(byKey, byPosition, positions, paired).forEach(Tuples::close);
    pages.close();
  }
}
