package dev.sluice.broker.link;

import dev.sluice.broker.edge.Context;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps the queue on a link short, so that what is sent next is decided here, where an alarm or a
 * control message can go first, and not in a socket's buffer or a modem's.
 *
 * <p>A mark follows each quarter of the window, and the neighbour echoes it at once. The window
 * grows while echoes come back about as fast as ever, and shrinks when they are late. Bytes are of
 * readings in memory; the window finds by itself how well they compress.
 */
final class Pacer {
  private static final long TARGET_DELAY_NANOS = Duration.ofMillis(250).toNanos();
  private static final long FIRST_WINDOW_BYTES = 32 << 10;
  private static final long SMALLEST_WINDOW_BYTES = 2 << 10;
  private static final int MARKS_PER_WINDOW = 4;

  /** The largest window holds this many flows' credit. */
  private static final int FLOWS_PER_WINDOW = 4;

  private record Mark(long bytes, long sentNanos) {}

  private final Context context;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private long largestWindowBytes;
  private long windowBytes;
  private long outstandingBytes;
  private long unmarkedBytes;
  private long fastestEchoNanos = Long.MAX_VALUE;
  private boolean hasHeldBack;

  Pacer(Context context) {
    this.context = context;
    this.largestWindowBytes = FLOWS_PER_WINDOW * context.limits().windowBytes();
    resize(FIRST_WINDOW_BYTES);
  }

  /** Never lets more than this be on its way. */
  void limitTo(long bytes) {
    largestWindowBytes = Math.min(largestWindowBytes, bytes);
    resize(windowBytes);
  }

  boolean isOpen() {
    return outstandingBytes < windowBytes;
  }

  /** Somebody has had to wait, so a larger window would be used. */
  void onHeldBack() {
    hasHeldBack = true;
  }

  /** Returns the most that one message should weigh. */
  long messageBytes() {
    return windowBytes / 2;
  }

  /** Counts a message, and returns whether a mark must follow it. */
  boolean spend(long bytes) {
    outstandingBytes += bytes;
    unmarkedBytes += bytes;
    return unmarkedBytes >= windowBytes / MARKS_PER_WINDOW;
  }

  /** Returns whether the window has shrunk below what no echo will free. */
  boolean needsMark() {
    return marks.isEmpty() && !isOpen();
  }

  void onMarkSent() {
    marks.add(new Mark(unmarkedBytes, context.loop().nanos()));
    unmarkedBytes = 0;
  }

  void onEcho() {
    Mark mark = marks.poll();
    if (mark == null) {
      throw new IllegalArgumentException("an echo of no mark");
    }
    outstandingBytes -= mark.bytes;
    long tookNanos = context.loop().nanos() - mark.sentNanos;
    // Late although next to nothing is queued: the path itself has become longer.
    boolean rerouted = windowBytes == SMALLEST_WINDOW_BYTES;
    fastestEchoNanos = rerouted ? tookNanos : Math.min(fastestEchoNanos, tookNanos);
    long delayNanos = tookNanos - fastestEchoNanos;
    if (delayNanos > TARGET_DELAY_NANOS) {
      resize(windowBytes * 3 / 4);
    } else if (hasHeldBack && delayNanos < TARGET_DELAY_NANOS / 2) {
      resize(windowBytes + windowBytes / (delayNanos < TARGET_DELAY_NANOS / 8 ? 1 : 8));
    }
    hasHeldBack &= !marks.isEmpty();
  }

  private void resize(long bytes) {
    windowBytes = Math.max(SMALLEST_WINDOW_BYTES, Math.min(bytes, largestWindowBytes));
  }
}
