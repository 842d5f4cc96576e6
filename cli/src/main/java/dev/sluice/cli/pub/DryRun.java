package dev.sluice.cli.pub;

import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Table;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.input.BadInputException;
import dev.sluice.formats.input.Dialect;
import dev.sluice.formats.input.InputListener;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.formats.output.Terminal;
import dev.sluice.formats.time.IsoTime;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads an input as {@code pub} would, and reports on it in place of sending it. */
final class DryRun implements InputListener {
  private static final int SHOWN_READINGS = 5;
  private static final int MAX_FIELDS = 1000;

  /** A pipe may never end, so it is read for only this long after its first reading. */
  private static final Duration PIPE_TIME = Duration.ofSeconds(3);

  private static final class Field {
    int kindMask;
    long values;
  }

  private static final class TimeIsUp extends IOException {}

  private final Console console;
  private final Source source;
  private final Rejects rejects;
  private final Map<String, Field> fields = new LinkedHashMap<>();
  private final LongSummaryStatistics times = new LongSummaryStatistics();
  private final List<Batch> first = new ArrayList<>();
  private String format = "";
  private long count;
  private long firstAtNanos;

  DryRun(Console console, Source source, Rejects rejects) {
    this.console = console;
    this.source = source;
    this.rejects = rejects;
  }

  void run() throws IOException {
    String extent = "";
    try {
      source.read(this);
    } catch (TimeIsUp e) {
      extent = " in the first " + PIPE_TIME.toSeconds() + " seconds";
    }
    console.println("Format    " + Terminal.safe(format));
    console.println("Readings  " + Text.count(count) + extent + rejects.summary() + "; none sent");
    console.println("@time     " + describeTimes());
    if (!fields.isEmpty()) {
      Table table = new Table("field", "kind", ">values");
      fields.forEach((name, field) -> table.add(name, describe(field.kindMask), field.values));
      console.println("\n" + table + (fields.size() == MAX_FIELDS ? "\n  ...\n" : "\n"));
      printFirst();
    }
  }

  @Override
  public void dialect(Dialect dialect) {
    format = dialect.description() + "; " + dialect.encoding();
    dialect.columns().stream().limit(MAX_FIELDS).forEach(name -> fields.put(name, new Field()));
  }

  @Override
  public void readings(Batch batch) throws IOException {
    if (count == 0) {
      firstAtNanos = System.nanoTime();
    }
    if (count < SHOWN_READINGS) {
      first.add(batch.slice(0, (int) Math.min(batch.size(), SHOWN_READINGS - count)));
    }
    count += batch.size();
    for (int i = 0; i < batch.width(); i++) {
      if (fields.size() < MAX_FIELDS || fields.containsKey(batch.name(i))) {
        tally(fields.computeIfAbsent(batch.name(i), unused -> new Field()), batch.column(i));
      }
    }
    Column time = batch.meta(Meta.TIME);
    if (time != null) {
      Arrays.stream(time.words(), 0, batch.size()).forEach(times);
    }
    waiting();
  }

  @Override
  public void waiting() throws IOException {
    if (count > 0 && System.nanoTime() - firstAtNanos > PIPE_TIME.toNanos() && source.isPipe()) {
      throw new TimeIsUp();
    }
  }

  @Override
  public void notice(String message) {
    console.tell(source.name() + ": " + message);
  }

  @Override
  public void rejected(BadInputException fault, String text) {
    rejects.add(fault, text, this::notice);
  }

  private String describeTimes() {
    return times.getCount() == 0
        ? "the arrival at the broker, unless --time names a field"
        : IsoTime.format(times.getMin()) + " to " + IsoTime.format(times.getMax());
  }

  private void printFirst() throws IOException {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    RowWriter writer = OutputFormat.JSON.open(json, console::tell);
    Batch shown = Batch.concat(first);
    for (int row = 0; row < shown.size(); row++) {
      writer.write(shown, row);
    }
    writer.flush();
    for (String line : json.toString(StandardCharsets.UTF_8).lines().toList()) {
      console.println(Terminal.safe(line));
    }
  }

  private static void tally(Field field, Column column) {
    field.kindMask |= column.kindMask();
    for (int row = 0; row < column.size(); row++) {
      Kind kind = column.kind(row);
      field.values += kind == Kind.ABSENT || kind == Kind.NULL ? 0 : 1;
    }
  }

  private static String describe(int kindMask) {
    String kinds =
        Arrays.stream(Kind.values())
            .filter(kind -> (kindMask & kind.bit()) != 0)
            .map(DryRun::describe)
            .filter(name -> !name.isEmpty())
            .distinct()
            .collect(Collectors.joining(" or "));
    return kinds.isEmpty() ? "absent" : kinds;
  }

  private static String describe(Kind kind) {
    return switch (kind) {
      case ABSENT, NULL -> "";
      case INTEGER, DOUBLE -> "number";
      case BOOLEAN -> "boolean";
      case TIME -> "time";
      case TEXT -> "text";
      case BYTES -> "bytes";
      case NESTED -> "nested";
    };
  }
}
