package dev.sluice.broker.kafka;

import dev.sluice.broker.catalog.PayloadTimes;
import dev.sluice.formats.input.PayloadReader;
import dev.sluice.predicate.query.Definition;
import dev.sluice.proto.Protocol;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Kind;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records of somebody else's topic into readings. Each value stays as it is, and feeds
 * read fields out of it when a query names them. Any thread may call this.
 */
final class Records {
  /** No readings, in the shape that says that their fields lie inside payloads. */
  static final Batch NONE = Batch.of(0, List.of(Envelope.RAW), List.of(Column.absent(0)));

  private static final ThreadLocal<PayloadReader> READERS =
      ThreadLocal.withInitial(PayloadReader::new);

  /**
   * The readings of all offsets up to {@code next}, and how many of them were odd.
   *
   * @param tooLarge those whose value was left out, since no frame could carry it
   */
  record Readings(Batch batch, long next, int notJson, int tooLarge, int unreadableTimes) {}

  private Records() {}

  /**
   * Takes as many of the records as fill a batch.
   *
   * @param next the offset that follows all of them
   * @param uncounted the first offset whose record has yet to be checked for being JSON
   */
  static Readings read(
      List<ConsumerRecord<byte[], byte[]>> records,
      long next,
      @Nullable Definition definition,
      long uncounted) {
    BatchBuilder builder = new BatchBuilder();
    ColumnBuilder times = new ColumnBuilder(records.size());
    long[] offsets = new long[records.size()];
    int notJson = 0;
    int tooLarge = 0;
    int rows = 0;
    for (; rows < records.size() && !builder.isFull(); rows++) {
      ConsumerRecord<byte[], byte[]> record = records.get(rows);
      byte[] value = record.value();
      int counts = record.offset() >= uncounted ? 1 : 0;
      if (value != null && value.length > Protocol.MAX_READING_BYTES) {
        tooLarge += counts;
      } else if (value != null) {
        builder.field(Envelope.RAW).set(rows, value);
        notJson += counts > 0 && !READERS.get().isJson(value) ? 1 : 0;
      }
      builder.endRow();
      offsets[rows] = record.offset();
      times.setWord(
          rows, Kind.TIME, TimeUnit.MILLISECONDS.toNanos(Math.max(0, record.timestamp())));
    }
    Batch batch = builder.build();
    int unreadable = 0;
    if (rows > 0 && definition != null && definition.time() != null) {
      // No time may depend on when it is read, so none is taken to be live.
      unreadable =
          new PayloadTimes(definition).read(batch, IntStream.range(0, rows).toArray(), times, 0);
    }
    return new Readings(
        batch.withTimes(times.build(rows)).withPositions(Column.of(rows, Kind.INTEGER, offsets)),
        rows < records.size() ? records.get(rows).offset() : next,
        notJson,
        tooLarge,
        records.isEmpty() || records.get(0).offset() < uncounted ? 0 : unreadable);
  }
}
