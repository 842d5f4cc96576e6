package dev.sluice.client;

import dev.sluice.proto.wire.Executed;
import dev.sluice.readings.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a statement, a forget or a cancel went.
 *
 * @param summary what was done; empty for a statement that only asks
 * @param rows what SHOW or DESCRIBE lists; each field is text, or null
 * @param notices what else the operator should know
 * @param incomplete whether the rows lack something, as when a broker is out of reach
 */
public record Result(String summary, List<Reading> rows, List<String> notices, boolean incomplete) {
  static Result of(Executed executed) {
    return new Result(
        executed.getSummary(),
        executed.getRowsList().stream().map(row -> reading(executed, row)).toList(),
        List.copyOf(executed.getNoticesList()),
        executed.getIncomplete());
  }

  private static Reading reading(Executed executed, Executed.Row row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < executed.getColumnsCount(); i++) {
      fields.put(executed.getColumns(i), row.getCells(i).isEmpty() ? null : row.getCells(i));
    }
    return Reading.from(fields);
  }
}
