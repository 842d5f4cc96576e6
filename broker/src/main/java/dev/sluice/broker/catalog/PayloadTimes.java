package dev.sluice.broker.catalog;

import dev.sluice.broker.payload.Payloads;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
import java.util.List;

/** Reads a definition's time field out of raw payloads. Any thread may call it. */
public final class PayloadTimes {
  private final Definition definition;
  private final List<Path> paths;
  private final FieldSet fields;

  /** Prepares a definition that has a time field. */
  public PayloadTimes(Definition definition) {
    this.definition = definition;
    this.paths = definition.timePaths();
    this.fields = FieldSet.of(false, paths.stream().map(Path::field).toList(), false);
  }

  /** Sets the times of some rows, and returns how many of them had none that could be read. */
  public int read(Batch batch, int[] rows, ColumnBuilder times, long arrivalNanos) {
    TimeReader reader = new TimeReader(definition, arrivalNanos);
    int unreadable = 0;
    int next = 0;
    for (Batch part : Payloads.unpack(batch.gather(rows, rows.length), fields)) {
      Evaluator values = new Evaluator(part);
      Column whole = values.column(paths.get(0));
      Column inner = values.column(paths.get(paths.size() - 1));
      for (int row = 0; row < part.size(); row++, next++) {
        try {
          long time = reader.readAlone(whole.kind(row) != Kind.ABSENT ? whole : inner, row);
          times.setWord(rows[next], Kind.TIME, time);
        } catch (BadReading e) {
          unreadable++;
        }
      }
    }
    return unreadable;
  }
}
