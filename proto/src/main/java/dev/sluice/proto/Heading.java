package dev.sluice.proto;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What precedes a batch's columns, on a connection and in the log. The columns then come in this
 * order: the fields, the times, the positions.
 */
record Heading(int size, List<String> names, boolean hasTimes, boolean hasPositions) {
  private static final int TIMES = 1;
  private static final int POSITIONS = 2;
  private static final int FLAG_BITS = 2;
  private static final String META_FAULT = "a batch's times or positions are of the wrong kind";

  /** Writes a batch's heading, and returns the columns that must follow it. */
  static List<Column> write(Output out, Batch batch, BiConsumer<Output, String> nameWriter) {
    Column times = batch.meta(Meta.TIME);
    Column positions = batch.meta(Meta.POSITION);
    if (!areMeta(times, positions)) {
      throw new IllegalArgumentException(META_FAULT);
    }
    out.budget.payForColumn(batch.size());
    out.budget.payForObjects(batch.width());
    out.writeVarint(batch.size());
    int flags = (times == null ? 0 : TIMES) | (positions == null ? 0 : POSITIONS);
    out.writeVarint(((long) batch.width() << FLAG_BITS) | flags);
    List<Column> columns = new ArrayList<>(batch.width() + 2);
    for (int i = 0; i < batch.width(); i++) {
      nameWriter.accept(out, batch.name(i));
      columns.add(batch.column(i));
    }
    if (times != null) {
      columns.add(times);
    }
    if (positions != null) {
      columns.add(positions);
    }
    return columns;
  }

  static Heading read(Input in, Function<Input, String> nameReader) {
    int size = in.readCount(Integer.MAX_VALUE);
    int widthAndFlags = in.readCount(Integer.MAX_VALUE);
    int width = widthAndFlags >>> FLAG_BITS;
    in.require(width <= in.remaining(), "a batch has more fields than bytes");
    in.budget.payForColumn(size);
    in.budget.payForObjects(width);
    List<String> names = new ArrayList<>(width);
    for (int i = 0; i < width; i++) {
      names.add(nameReader.apply(in));
    }
    in.require(new HashSet<>(names).size() == width, "a batch has a field twice");
    return new Heading(size, names, (widthAndFlags & TIMES) != 0, (widthAndFlags & POSITIONS) != 0);
  }

  /** Adds the meta columns that were read to a batch of the fields. */
  static Batch withMeta(
      Input in, Batch fields, @Nullable Column times, @Nullable Column positions) {
    in.require(areMeta(times, positions), META_FAULT);
    return fields.withTimes(times).withPositions(positions);
  }

  private static boolean areMeta(@Nullable Column times, @Nullable Column positions) {
    return (times == null || (times.kindMask() & ~(Kind.TIME.bit() | Kind.ABSENT.bit())) == 0)
        && (positions == null || positions.isAll(Kind.INTEGER));
  }
}
