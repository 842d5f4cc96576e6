package dev.sluice.formats.input;

import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import dev.sluice.readings.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Puts off the cells of usual rows, so that a run of them can be taken a column at a time.
 *
 * <p>A row is usual if none of its cells can be bad, draw a notice or change its column's type.
 * Every other row ends the run and is read by itself, so faults and notices keep their order. The
 * batches are those that reading row by row makes, wherever a block or a run ends: a retried upload
 * depends on that.
 */
final class Runs {
  /** In a smaller block, setting out on each column costs more than it saves. */
  private static final int MIN_ROWS = 4;

  private static final long TEXT_OVERHEAD_BYTES = Values.weight("");

  private final CsvColumn[] columns;
  private final Results results;
  private Block block = new Block();
  private boolean surveying;
  private boolean[] usual = {};
  private int from;
  private int to;

  // No less than a row adds to the batch besides its characters, and no more than is left.
  private long rowBytes;
  private long spareBytes;

  Runs(CsvColumn[] columns, Results results) {
    this.columns = columns;
    this.results = results;
  }

  /** Finds a block's usual rows. The last block's run has ended. */
  void start(Block next, boolean isSurvey) {
    block = next;
    surveying = isSurvey;
    if (usual.length < block.size()) {
      usual = new boolean[2 * block.size()];
    }
    // A few cells under very many names must not take memory for them all.
    boolean pays =
        block.size() >= MIN_ROWS && (long) block.size() * columns.length <= 4L * block.cellCount();
    Arrays.fill(usual, 0, block.size(), pays);
    for (int i = 0; pays && i < columns.length; i++) {
      if (surveying) {
        columns[i].screenForSurvey(block, usual);
      } else {
        columns[i].screen(block, usual);
      }
    }
  }

  /** Leaves the rest of the block to be read row by row, since a column's type has changed. */
  void distrust() {
    Arrays.fill(usual, false);
  }

  /** Puts a row off if it is usual. Otherwise it ends the run, and returns false. */
  boolean join(int row) {
    if (row != to || !usual[row]) {
      end();
    }
    if (!usual[row]) {
      return false;
    } else if (from == to) {
      begin(row);
    }
    to = row + 1;
    return true;
  }

  /** Closes the reading of a row that has joined, and yields the batch if that fills it. */
  void endReading(int chars) throws IOException {
    results.builder().endRow();
    spareBytes -= rowBytes + chars;
    if (spareBytes <= 0 || results.builder().size() >= BatchBuilder.FULL_ROWS) {
      end();
      results.flushIfFull();
    }
  }

  /** Takes the cells that were put off. */
  void end() {
    if (from == to) {
      return;
    } else if (surveying) {
      for (CsvColumn column : columns) {
        column.observe(block, from, to);
      }
    } else {
      addFields();
      for (CsvColumn column : columns) {
        column.write(block, from, to);
      }
    }
    from = to;
  }

  private void begin(int row) {
    from = row;
    if (surveying) {
      return;
    }
    BatchBuilder batch = results.builder();
    rowBytes = 0;
    spareBytes = BatchBuilder.FULL_BYTES - batch.bytes();
    for (CsvColumn column : columns) {
      if (column.isInBatch() || column.hasValues()) {
        rowBytes += Column.CELL_BYTES + (column.isText() ? TEXT_OVERHEAD_BYTES : 0);
        spareBytes -= column.isInBatch() ? 0 : (long) batch.size() * Column.CELL_BYTES;
      }
    }
  }

  /** A batch lists its fields in the order in which their first values come. */
  private void addFields() {
    List<CsvColumn> fresh = new ArrayList<>();
    for (CsvColumn column : columns) {
      if (!column.isInBatch() && column.firstValue(from, to) < to) {
        fresh.add(column);
      }
    }
    fresh.sort(Comparator.comparingInt(column -> column.firstValue(from, to)));
    fresh.forEach(CsvColumn::addToBatch);
  }
}
