package dev.sluice.formats.output;

import dev.sluice.formats.time.IsoTime;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.io.SerializedString;

/** Prints an object a line, straight from the columns, with each name encoded once. */
final class JsonLinesWriter implements RowWriter {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Known beyond those of the batch at hand, which may be many more. */
  private static final int MAX_SPARE_NAMES = 4096;

  private static final SerializedString QUERY = new SerializedString(QUERY_FIELD);

  private final JsonGenerator json;
  private final byte[] timeScratch = new byte[IsoTime.MAX_LENGTH];
  private final Map<String, Name> knownNames = new HashMap<>();
  private final PerBatch<Name[]> names = new PerBatch<>(this::namesOf);

  /**
   * A field's name.
   *
   * @param encoded null if it has a surrogate: encoding throws on half a pair, which JSON allows
   * @param isQuery whether it is that of the query's number, to which the field gives way
   */
  private record Name(String text, @Nullable SerializedString encoded, boolean isQuery) {
    static Name of(String text) {
      boolean hasSurrogate = text.chars().anyMatch(c -> Character.isSurrogate((char) c));
      return new Name(
          text, hasSurrogate ? null : new SerializedString(text), text.equals(QUERY_FIELD));
    }
  }

  JsonLinesWriter(OutputStream out) {
    json = JsonValues.generator(new BufferedOutputStream(out, BUFFER_BYTES));
  }

  @Override
  public void write(int query, Batch batch, int row) throws IOException {
    Name[] named = names.of(batch);
    try {
      json.writeStartObject();
      if (query != NO_QUERY) {
        json.writeName(QUERY).writeNumber(query);
      }
      for (int i = 0; i < named.length; i++) {
        Column column = batch.column(i);
        if (column.kind(row) != Kind.ABSENT && (query == NO_QUERY || !named[i].isQuery)) {
          writeName(named[i]);
          writeCell(column, row);
        }
      }
      json.writeEndObject().writeRaw('\n');
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void flush() throws IOException {
    names.clear();
    try {
      json.flush();
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }

  private void writeName(Name name) {
    if (name.encoded == null) {
      json.writeName(name.text);
    } else {
      json.writeName(name.encoded);
    }
  }

  private void writeCell(Column column, int row) {
    long word = column.words()[row];
    switch (column.kind(row)) {
      case INTEGER -> json.writeNumber(word);
      case DOUBLE -> json.writeNumber(Double.longBitsToDouble(word));
      case TEXT -> json.writeString((String) column.objects()[(int) word]);
      case TIME -> json.writeRawUTF8String(timeScratch, 0, IsoTime.format(word, timeScratch));
      default -> JsonValues.write(json, column.get(row));
    }
  }

  private Name[] namesOf(Batch batch) {
    if (knownNames.size() > MAX_SPARE_NAMES + batch.width()) {
      knownNames.clear();
    }
    Name[] named = new Name[batch.width()];
    Arrays.setAll(named, i -> knownNames.computeIfAbsent(batch.name(i), Name::of));
    return named;
  }
}
