package dev.sluice.proto;

import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import java.util.List;

/** A frame and the batches that travel with it. Immutable, so any thread may encode it. */
public record Message(Frame frame, List<Batch> batches) {
  private static final int OVERHEAD_BYTES = 64;

  /** Makes a message of a frame and its batches, if any. */
  public static Message of(Frame.Builder frame, Batch... batches) {
    return new Message(frame.build(), List.of(batches));
  }

  /** Estimates the bytes that it takes in memory, for bounding queues. */
  public long weight() {
    long bytes = OVERHEAD_BYTES + (long) frame.getSerializedSize();
    for (Batch batch : batches) {
      bytes += batch.weight();
    }
    return bytes;
  }
}
