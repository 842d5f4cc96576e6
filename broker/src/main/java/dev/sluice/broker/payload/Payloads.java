package dev.sluice.broker.payload;

import dev.sluice.broker.log.Log;
import dev.sluice.formats.input.PayloadReader;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import dev.sluice.readings.Envelope;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Unpacks batches that have an {@link Envelope#RAW} column. Any thread may call this. */
public final class Payloads {
  private static final ThreadLocal<PayloadReader> READERS =
      ThreadLocal.withInitial(PayloadReader::new);

  private Payloads() {}

  /** Returns whether a batch's fields are still inside its payloads. */
  public static boolean areRaw(Batch batch) {
    return batch.column(Envelope.RAW) != null;
  }

  /** Returns whether any of a set's columns would have to be read out of a payload. */
  public static boolean areNeededFor(FieldSet fields) {
    return fields.isAll()
        || fields.wants(Envelope.PAYLOAD)
        || !fields.names().stream().allMatch(Envelope::has);
  }

  /** Returns what to read of any log, raw or not, in order to have some fields. */
  public static Log.Wanted storedFor(FieldSet fields) {
    boolean needsRaw = areNeededFor(fields);
    return new Log.Wanted(
        name -> fields.wants(name) || (needsRaw && name.equals(Envelope.RAW)), fields.time());
  }

  /** Unpacks every row. */
  public static List<Batch> unpack(Batch batch, FieldSet fields) {
    BitSet rows = new BitSet(batch.size());
    rows.set(0, batch.size());
    return unpack(batch, fields, rows);
  }

  /**
   * Returns the same readings, of which some now have the wanted fields beside what they had. They
   * come in several parts if their fields vary so much that one batch would be mostly holes.
   */
  public static List<Batch> unpack(Batch batch, FieldSet fields, BitSet rows) {
    Column payloads = batch.column(Envelope.RAW);
    if (payloads == null || rows.isEmpty() || !areNeededFor(fields)) {
      return List.of(batch);
    }
    PayloadReader reader = READERS.get();

    List<Batch> parts = new ArrayList<>(1);
    BatchBuilder found = new BatchBuilder();
    for (int row = 0; row < batch.size(); row++) {
      boolean isRead = rows.get(row);
      if (isRead && payloads.get(row) instanceof byte[] payload) {
        reader.read(payload, fields, found);
      }
      found.endRow();
      if (row + 1 == batch.size() || found.isFull()) {
        parts.add(batch.slice(row + 1 - found.size(), row + 1).beside(found.build()));
      }
    }
    return parts;
  }
}
