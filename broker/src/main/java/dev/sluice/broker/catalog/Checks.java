package dev.sluice.broker.catalog;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Type;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Values;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds readings to a stream's definition, and gives them their {@code @time}. No field is changed.
 * Names resolve as in a query, so a query never meets a value that its type rules out.
 */
public final class Checks {
  private static final int MAX_SHOWN_CHARS = 40;
  private static final int MISSING = Kind.ABSENT.bit() | Kind.NULL.bit();

  private final Definition definition;
  private final List<Path> fieldPaths;
  private final List<Path> timePaths;

  /**
   * Prepares a definition.
   *
   * @throws IllegalArgumentException if its time format is not one
   */
  public Checks(Definition definition) {
    this.definition = definition;
    this.fieldPaths = definition.fields().stream().map(field -> Path.of(field.name())).toList();
    this.timePaths = definition.timePaths();
    var unused = new TimeReader(definition, 0);
  }

  public Definition definition() {
    return definition;
  }

  /** Returns the top-level fields that the definition names. */
  List<String> names() {
    return Stream.concat(fieldPaths.stream(), timePaths.stream()).map(Path::field).toList();
  }

  /**
   * Returns the batch with its times. One that the publisher gave a reading is kept.
   *
   * @throws BadReading for the first reading that breaks the definition
   */
  public Batch apply(Batch batch, long arrivalNanos) throws BadReading {
    // Fields are checked one by one, so each need only be checked up to the first fault so far.
    BadReading first = null;
    Evaluator values = new Evaluator(batch);
    for (int i = 0; i < fieldPaths.size(); i++) {
      int rows = first == null ? batch.size() : first.row();
      try {
        check(definition.fields().get(i), values.column(fieldPaths.get(i)), rows, arrivalNanos);
      } catch (BadReading bad) {
        first = bad;
      }
    }
    int rows = first == null ? batch.size() : first.row();
    Column times = timePaths.isEmpty() ? batch.meta(Meta.TIME) : times(values, rows, arrivalNanos);
    if (first != null) {
      throw first;
    }
    return batch.withTimes(times);
  }

  private void check(Definition.Field field, Column column, int rows, long arrivalNanos)
      throws BadReading {
    int allowed = surelyFitting(field.type()) | (field.required() ? 0 : MISSING);
    if ((column.kindMask() & ~allowed) == 0) {
      return;
    }
    TimeReader times =
        field.type() == Type.TIMESTAMP ? new TimeReader(definition, arrivalNanos) : null;
    for (int row = 0; row < rows; row++) {
      Kind kind = column.kind(row);
      if ((kind.bit() & allowed) != 0 || (field.type() == Type.INTEGER && isWhole(column, row))) {
        continue;
      } else if (times == null || (kind.bit() & MISSING) != 0) {
        throw new BadReading(
            row,
            "'%s' is %s, but the stream defines it as %s"
                .formatted(field.name(), describe(column, row), field.typeSql()));
      }
      times.read(field.name(), column, row);
    }
  }

  private static int surelyFitting(Type type) {
    return switch (type) {
      case BOOLEAN -> Kind.BOOLEAN.bit();
      case INTEGER -> Kind.INTEGER.bit();
      case DOUBLE, NUMBER -> Kind.INTEGER.bit() | Kind.DOUBLE.bit();
      case TEXT -> Kind.TEXT.bit();
      case TIMESTAMP -> Kind.TIME.bit();
    };
  }

  private static boolean isWhole(Column column, int row) {
    double number = Double.longBitsToDouble(column.words()[row]);
    return column.kind(row) == Kind.DOUBLE && number == Math.rint(number);
  }

  private Column times(Evaluator values, int rows, long arrivalNanos) throws BadReading {
    Column given = values.batch().meta(Meta.TIME);
    if (given != null && given.isAll(Kind.TIME)) {
      return given;
    }
    String name = String.valueOf(definition.time());
    Column whole = values.column(timePaths.get(0));
    Column inner = values.column(timePaths.get(timePaths.size() - 1));
    TimeReader reader = new TimeReader(definition, arrivalNanos);
    long[] times = new long[rows];
    for (int row = 0; row < times.length; row++) {
      Column source = whole.kind(row) != Kind.ABSENT ? whole : inner;
      if (given != null && given.kind(row) == Kind.TIME) {
        times[row] = given.words()[row];
      } else if ((source.kind(row).bit() & MISSING) != 0) {
        throw new BadReading(row, "it has no '" + name + "', which is the stream's time field");
      } else {
        times[row] = reader.read(name, source, row);
      }
    }
    return Column.of(times.length, Kind.TIME, times);
  }

  static String describe(Column column, int row) {
    Object value = column.get(row);
    return switch (column.kind(row)) {
      case ABSENT -> "absent";
      case NULL -> "null";
      case BOOLEAN -> String.valueOf(value);
      case INTEGER, DOUBLE -> "the number " + value;
      case TIME -> "the time " + value;
      case TEXT -> "the text '" + shorten(String.valueOf(value)) + "'";
      case BYTES -> "bytes";
      case NESTED -> value instanceof List<?> ? "a list" : "an object";
    };
  }

  private static String shorten(String text) {
    return Values.abridge(text, MAX_SHOWN_CHARS, "…");
  }
}
