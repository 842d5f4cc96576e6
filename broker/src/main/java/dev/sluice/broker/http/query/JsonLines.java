package dev.sluice.broker.http.query;

import dev.sluice.formats.output.JsonValues;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An answer as a line for each row. A line whose first field is {@code @event} is not a row. */
final class JsonLines implements Wording {
  static final String MEDIA_TYPE = "application/x-ndjson";

  private static final String EVENT = "@event";
  private static final Pattern LIKE_EVENT = Pattern.compile("@+event");

  private final boolean withCursors;

  /** Whether a heartbeat has begun a line, which must not be left blank. */
  private boolean inLine;

  JsonLines(boolean withCursors) {
    this.withCursors = withCursors;
  }

  @Override
  public void rows(Page page) {
    // One query's rows all come from one batch.
    Batch batch = escaped(page.batch());
    while (page.hasRow()) {
      page.print(batch);
    }
    inLine = false;
    if (withCursors) {
      event(page.out, Kind.CURSOR, Map.of(), page.cursor());
    }
  }

  @Override
  public void event(ByteBuf out, Kind kind, Map<String, Object> fields, String cursor) {
    boolean wanted =
        switch (kind) {
          case SUBSCRIBED, CURSOR -> withCursors;
          case END -> withCursors || inLine;
          case NOTICE, FAILURE, INTERRUPTION -> true;
        };
    if (wanted) {
      Map<String, Object> line = new LinkedHashMap<>(Map.of(EVENT, kind.label()));
      line.putAll(Wording.withCursor(fields, cursor));
      out.writeBytes(JsonValues.bytes(line)).writeByte('\n');
      inLine = false;
    }
  }

  /** A blank line would trip a reader that parses each line. A space before a value does not. */
  @Override
  public void heartbeat(ByteBuf out) {
    out.writeByte(' ');
    inLine = true;
  }

  /** Keeps a publisher from forging an event, by giving such a field one more {@code @}. */
  private static Batch escaped(Batch batch) {
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < batch.width(); i++) {
      String name = batch.name(i);
      names.add(name.startsWith("@") && LIKE_EVENT.matcher(name).matches() ? "@" + name : name);
      columns.add(batch.column(i));
    }
    return Batch.of(batch.size(), names, columns);
  }
}
