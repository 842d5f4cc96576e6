package dev.sluice.broker.log;

import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Joins small batches into one no larger than a full batch.
 *
 * <p>A joined batch has a cell for every row and every field of any part, so parts with different
 * fields would grow with the square of their number. A part is turned away once the absent cells
 * would outweigh the parts themselves.
 */
public final class Joiner {
  private final List<Batch> parts = new ArrayList<>();
  private final Set<String> fields = new HashSet<>();
  private int rows;
  private long cells;
  private long partsBytes;

  /** Adds a batch if it fits, as the first always does. */
  public boolean offer(Batch batch) {
    if (!parts.isEmpty() && !fits(batch)) {
      return false;
    }
    parts.add(batch);
    rows += batch.size();
    cells += (long) batch.size() * batch.width();
    partsBytes += batch.weight();
    return true;
  }

  /** Returns the readings added so far. */
  public int rows() {
    return rows;
  }

  /** Returns them as one batch. */
  public Batch join() {
    return Batch.concat(parts);
  }

  private boolean fits(Batch batch) {
    long joinedRows = (long) rows + batch.size();
    long bytes = partsBytes + batch.weight();
    if (joinedRows > BatchBuilder.FULL_ROWS || bytes > BatchBuilder.FULL_BYTES) {
      return false;
    }
    // Only now, since most batches go alone.
    Batch last = parts.get(parts.size() - 1);
    for (int i = 0; i < last.width(); i++) {
      fields.add(last.name(i));
    }
    int width = fields.size();
    for (int i = 0; i < batch.width(); i++) {
      width += fields.contains(batch.name(i)) ? 0 : 1;
    }
    long absentCells = joinedRows * width - cells - (long) batch.size() * batch.width();
    long absentBytes = absentCells * Column.CELL_BYTES;
    return absentBytes <= bytes && bytes + absentBytes <= BatchBuilder.FULL_BYTES;
  }
}
