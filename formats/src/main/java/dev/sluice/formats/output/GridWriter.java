package dev.sluice.formats.output;

import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lines up readings, whose fields come and go, in fixed columns. It holds rows back until a flush,
 * so that a header names as many of the fields as can be known.
 */
final class GridWriter implements RowWriter {
  private static final int MAX_HELD_CELLS = 1 << 16;

  private final Grid grid;
  private final Map<String, Integer> columnByName = new LinkedHashMap<>();
  private final List<@Nullable Object[]> held = new ArrayList<>();
  private final PerBatch<int[]> placed = new PerBatch<>(this::columnsOf);
  private boolean hasPrinted;

  GridWriter(Grid grid) {
    this.grid = grid;
  }

  @Override
  public void write(int query, Batch batch, int row) throws IOException {
    int queryColumn = query == NO_QUERY ? -1 : columnOf(QUERY_FIELD);
    int[] columns = placed.of(batch);
    @Nullable Object[] cells = new Object[columnByName.size()];
    for (int i = 0; i < columns.length; i++) {
      cells[columns[i]] = batch.column(i).get(row);
    }
    if (queryColumn >= 0) {
      cells[queryColumn] = (long) query;
    }
    held.add(cells);
    if ((long) held.size() * Math.max(1, cells.length) >= MAX_HELD_CELLS) {
      printHeld();
    }
  }

  @Override
  public void flush() throws IOException {
    printHeld();
    placed.clear();
    grid.flush();
  }

  @Override
  public void finish(List<String> names) throws IOException {
    if (!hasPrinted && held.isEmpty() && !names.isEmpty()) {
      grid.print(names, List.of());
    }
    flush();
  }

  private int[] columnsOf(Batch batch) {
    int[] columns = new int[batch.width()];
    Arrays.setAll(columns, i -> columnOf(batch.name(i)));
    return columns;
  }

  private int columnOf(String name) {
    return columnByName.computeIfAbsent(name, unused -> columnByName.size());
  }

  private void printHeld() throws IOException {
    if (!held.isEmpty()) {
      int width = columnByName.size();
      held.replaceAll(cells -> cells.length == width ? cells : Arrays.copyOf(cells, width));
      grid.print(List.copyOf(columnByName.keySet()), held);
      held.clear();
      hasPrinted = true;
    }
  }
}
