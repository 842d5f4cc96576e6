package dev.sluice.readings;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A view of one row of a batch. Numbers are read with no boxing. */
final class BatchReading extends Reading {
  private static final byte INTEGER = Kind.INTEGER.code();
  private static final byte DOUBLE = Kind.DOUBLE.code();
  private static final byte TEXT = Kind.TEXT.code();

  private final Batch batch;
  private final int row;

  BatchReading(Batch batch, int row) {
    this.batch = batch;
    this.row = row;
  }

  @Override
  public Reading at(Instant time) {
    return from(asMap()).at(time);
  }

  @Override
  public Optional<Instant> time() {
    Column times = batch.meta(Meta.TIME);
    return Optional.ofNullable(times == null ? null : (Instant) times.get(row));
  }

  @Override
  public List<String> fields() {
    return IntStream.range(0, batch.width())
        .filter(i -> batch.column(i).kind(row) != Kind.ABSENT)
        .mapToObj(batch::name)
        .toList();
  }

  @Override
  public @Nullable Object get(String field) {
    Column column = batch.column(field);
    return column == null ? null : column.get(row);
  }

  @Override
  public double getDouble(String field) {
    Column column = batch.column(field);
    if (column != null && column.kinds()[row] == DOUBLE) {
      return Double.longBitsToDouble(column.words()[row]);
    } else if (column != null && column.kinds()[row] == INTEGER) {
      return (double) column.words()[row];
    }
    return super.getDouble(field);
  }

  @Override
  public long getLong(String field) {
    Column column = batch.column(field);
    if (column != null && column.kinds()[row] == INTEGER) {
      return column.words()[row];
    }
    return super.getLong(field);
  }

  @Override
  public String getString(String field) {
    Column column = batch.column(field);
    if (column != null && column.kinds()[row] == TEXT) {
      return (String) column.objects()[(int) column.words()[row]];
    }
    return super.getString(field);
  }

  @Override
  public long weight() {
    long bytes = Batch.COLUMN_OVERHEAD_BYTES + (time().isEmpty() ? 0 : Column.CELL_BYTES);
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      Kind kind = column.kind(row);
      if (kind != Kind.ABSENT) {
        bytes += Batch.fieldWeight(batch.name(i), kind.isObject() ? column.get(row) : null);
      }
    }
    return bytes;
  }

  @Override
  void forEach(BiConsumer<String, @Nullable Object> visitor) {
    for (int i = 0; i < batch.width(); i++) {
      if (batch.column(i).kind(row) != Kind.ABSENT) {
        visitor.accept(batch.name(i), batch.column(i).get(row));
      }
    }
  }

  @Override
  void writeTo(BatchBuilder builder) {
    for (int i = 0; i < batch.width(); i++) {
      if (batch.column(i).kind(row) != Kind.ABSENT) {
        builder.field(batch.name(i)).copy(builder.size(), batch.column(i), row);
      }
    }
    time().ifPresent(time -> builder.setTime(Values.epochNanos(time)));
  }
}
