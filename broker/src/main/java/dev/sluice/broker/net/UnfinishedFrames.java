package dev.sluice.broker.net;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.Protocol;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory that long frames hold while they arrive, over all connections. Short frames are
 * not counted, so a few stalled senders cannot shut the others out.
 */
public final class UnfinishedFrames {
  private static final int UNCOUNTED_BYTES = 256 << 10;
  private static final int HEAP_SHARES = 8;

  private final long limitBytes;
  private final AtomicLong heldBytes = new AtomicLong();

  UnfinishedFrames(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  static UnfinishedFrames forThisHeap() {
    long share = Runtime.getRuntime().maxMemory() / HEAP_SHARES;
    return new UnfinishedFrames(Math.max(share, 2L * Protocol.MAX_FRAME_BYTES));
  }

  /** One connection's part. Used on its socket's thread. */
  public final class Share {
    private int counted;

    /**
     * Notes what the connection holds now.
     *
     * @throws BadBytesException if it has grown and there is no room; it must then set 0
     */
    public void set(int bytes) {
      int growth = Math.max(0, bytes - UNCOUNTED_BYTES) - counted;
      counted += growth;
      if (growth != 0 && heldBytes.addAndGet(growth) > limitBytes && growth > 0) {
        throw new BadBytesException("too many long frames are arriving at once");
      }
    }
  }
}
