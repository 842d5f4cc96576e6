package dev.sluice.benchmarks.rig;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.benchmarks.Figure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Times the cheapest durable write: a small record, over blocks that its file already has. */
public final class Fsync {
  private static final int RECORDS = 2000;
  private static final int RECORD_BYTES = 128;

  private Fsync() {}

  /** Returns the median time of a write and its fdatasync, on the disk that servers use. */
  public static double medianMicros() throws IOException {
    try (Rig rig = new Rig();
        FileChannel file = FileChannel.open(rig.file("fsync"), CREATE_NEW, WRITE)) {
      file.write(ByteBuffer.allocate(RECORDS * RECORD_BYTES));
      file.force(true);
      double[] micros = new double[RECORDS];
      for (int i = 0; i < RECORDS; i++) {
        long start = System.nanoTime();
        file.write(ByteBuffer.allocate(RECORD_BYTES), (long) i * RECORD_BYTES);
        file.force(false);
        micros[i] = (System.nanoTime() - start) / 1e3;
      }
      return Figure.of(" us", micros).median();
    }
  }
}
