package dev.sluice.it.fuzz;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.BatchCodec;
import dev.sluice.readings.Batch;
import java.util.List;

/** Any bytes are refused as a stored batch, or are one that can be stored again unchanged. */
public final class BatchFuzzer {
  private BatchFuzzer() {}

  static List<byte[]> seeds() {
    return Decoded.samples().stream().map(BatchCodec::encode).toList();
  }

  /** Jazzer's entry. */
  public static void fuzzerTestOneInput(byte[] bytes) {
    Batch batch;
    try {
      batch = decode(bytes);
    } catch (BadBytesException refused) {
      return;
    }
    if (Decoded.isSmall(batch)) {
      Decoded.requireSame(batch, decode(BatchCodec.encode(batch)));
    }
  }

  private static Batch decode(byte[] bytes) {
    return BatchCodec.decode(bytes, 0, bytes.length, field -> true, true);
  }
}
