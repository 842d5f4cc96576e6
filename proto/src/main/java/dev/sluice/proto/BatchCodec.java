package dev.sluice.proto;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * The stored form of a batch: self-contained, versioned, and with a length before each column, so
 * that a reader passes over those it does not want. It holds the batch's times and positions, but
 * not its provenance, and no checksum, which is the store's job. Any thread may call this.
 */
public final class BatchCodec {
  private static final int VERSION = 1;
  private static final int GUESSED_CELL_BYTES = 3;
  private static final int GUESSED_COLUMN_BYTES = 32;

  private BatchCodec() {}

  /**
   * Returns a batch's stored form.
   *
   * @throws TooLargeException if it would take more than 64 MiB once decoded, or a column has over
   *     2^20 cells
   */
  public static byte[] encode(Batch batch) {
    long guess =
        (batch.width() + 1L) * (GUESSED_COLUMN_BYTES + (long) GUESSED_CELL_BYTES * batch.size());
    Output out = new Output(Effort.FAST, (int) Math.min(guess, Protocol.MAX_FRAME_BYTES));
    out.writeByte(VERSION);
    for (Column column : Heading.write(out, batch, Texts::writeOne)) {
      int start = out.size();
      Columns.write(out, column, 0);
      out.prefixLength(start);
    }
    return Arrays.copyOf(out.array(), out.size());
  }

  /**
   * Returns a stored batch with the wanted fields, its positions and, if wanted, its times. The
   * batch keeps no hold on the array.
   *
   * @throws BadBytesException if the bytes are not a stored batch of a version that this build
   *     reads
   */
  public static Batch decode(
      byte[] bytes, int offset, int length, Predicate<String> fields, boolean times) {
    Input in = new Input(bytes, offset, length);
    int version = in.readByte();
    if (version != VERSION) {
      throw new BadBytesException(
          "a stored batch has version " + version + ", and this build reads version " + VERSION);
    }
    Heading heading = Heading.read(in, Texts::readOne);
    List<String> names = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String name : heading.names()) {
      if (fields.test(name)) {
        names.add(name);
        columns.add(readColumn(in, heading));
      } else {
        in.take(in.readVarint());
      }
    }
    if (heading.hasTimes() && !times) {
      in.take(in.readVarint());
    }
    Column timeColumn = heading.hasTimes() && times ? readColumn(in, heading) : null;
    Column positions = heading.hasPositions() ? readColumn(in, heading) : null;
    in.require(in.remaining() == 0, "bytes follow the last column");
    return Heading.withMeta(in, Batch.of(heading.size(), names, columns), timeColumn, positions);
  }

  private static Column readColumn(Input in, Heading heading) {
    int length = in.readCount(in.remaining());
    int following = in.remaining() - length;
    Column column = Columns.read(in, heading.size(), 0);
    in.require(in.remaining() == following, "a column is not as long as it says");
    return column;
  }
}
