package dev.sluice.broker.link;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The sender's side of credit flow control. The sender marks a message each quarter of the window,
 * and the receiver answers each mark, so the two need not agree on what a message weighs.
 */
public final class Window {
  private static final int MARKS_PER_WINDOW = 4;

  private final Context context;
  private final LongArrayFIFOQueue markedBytes = new LongArrayFIFOQueue(MARKS_PER_WINDOW);
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private long unmarkedBytes;
  private long outstandingBytes;

  /** Makes a window with all its credit. */
  public Window(Context context) {
    this.context = context;
  }

  /** Returns whether there is credit. If not, {@code wake} runs when there is. */
  public boolean isOpen(Runnable wake) {
    if (outstandingBytes < context.limits().windowBytes()) {
      return true;
    }
    if (waiting.add(wake)) {
      context.count(Counter.CREDIT_WAITS);
    }
    return false;
  }

  /** Lets go of one who waits for credit no longer. */
  public void stopWaiting(Runnable wake) {
    waiting.remove(wake);
  }

  /** Spends credit on a message, and returns whether that message must ask for an answer. */
  public boolean spend(long bytes) {
    outstandingBytes += bytes;
    unmarkedBytes += bytes;
    if (unmarkedBytes < context.limits().windowBytes() / MARKS_PER_WINDOW) {
      return false;
    }
    markedBytes.enqueue(unmarkedBytes);
    unmarkedBytes = 0;
    return true;
  }

  /** Takes the answer to the oldest mark. */
  public void onCredit() {
    if (!markedBytes.isEmpty()) {
      outstandingBytes -= markedBytes.dequeueLong();
      waiting.forEach(Runnable::run);
      waiting.clear();
    }
  }
}
