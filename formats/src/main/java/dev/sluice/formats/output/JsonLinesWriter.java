package dev.sluice.formats.output;

import dev.sluice.formats.time.IsoTime;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.BitSet;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.io.SerializedString;

/** Prints an object a line, straight from the columns, with each name encoded once. */
final class JsonLinesWriter implements RowWriter {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final SerializedString QUERY = new SerializedString(QUERY_FIELD);

  private final JsonGenerator json;
  private final byte[] timeScratch = new byte[IsoTime.MAX_LENGTH];
  private Batch named = Batch.EMPTY;
  private SerializedString[] names = {};

  // A field that is itself named as the query's number gives way to it. -1 if there is none.
  private int ownQueryColumn;

  // A SerializedString throws on half of a pair, which JSON allows.
  private final BitSet hasSurrogates = new BitSet();

  JsonLinesWriter(OutputStream out) {
    json = JsonValues.generator(new BufferedOutputStream(out, BUFFER_BYTES));
  }

  @Override
  public void write(int query, Batch batch, int row) throws IOException {
    if (batch != named) {
      encodeNames(batch);
    }
    try {
      json.writeStartObject();
      if (query != NO_QUERY) {
        json.writeName(QUERY).writeNumber(query);
      }
      for (int i = 0; i < batch.width(); i++) {
        Column column = batch.column(i);
        if (column.kind(row) != Kind.ABSENT && (query == NO_QUERY || i != ownQueryColumn)) {
          writeName(i);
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
    try {
      json.flush();
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }

  private void writeName(int column) {
    if (hasSurrogates.get(column)) {
      json.writeName(names[column].getValue());
    } else {
      json.writeName(names[column]);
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

  private void encodeNames(Batch batch) {
    if (names.length < batch.width()) {
      names = Arrays.copyOf(names, batch.width());
    }
    ownQueryColumn = -1;
    for (int i = 0; i < batch.width(); i++) {
      ownQueryColumn = batch.name(i).equals(QUERY_FIELD) ? i : ownQueryColumn;
      if (names[i] == null || !names[i].getValue().equals(batch.name(i))) {
        names[i] = new SerializedString(batch.name(i));
        hasSurrogates.set(i, batch.name(i).chars().anyMatch(c -> Character.isSurrogate((char) c)));
      }
    }
    named = batch;
  }
}
