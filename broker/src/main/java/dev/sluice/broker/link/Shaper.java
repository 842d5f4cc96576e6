package dev.sluice.broker.link;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.proto.Message;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;

/**
 * Holds a link to a rate, with a token bucket. A message goes whole once there is no debt. Its size
 * on the wire is known only after it has been compressed, so it is charged its size in memory and
 * refunded the difference.
 */
final class Shaper {
  private static final double BURST_SECONDS = 0.1;
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(1);
  private static final Duration WAIT_FOR_REFUND = Duration.ofMillis(10);

  private record Queued(Message message, IntConsumer meter) {}

  private final Context context;
  private final double bytesPerNano;
  private final double burstBytes;
  private final BiConsumer<Message, IntConsumer> outlet;
  private final Runnable onIdle;
  private final Deque<Queued> queue = new ArrayDeque<>();
  private final AtomicLong refundedBytes = new AtomicLong();
  private final AtomicLong unmetered = new AtomicLong();
  private final Chore drain;
  private double tokens;
  private long refilledNanos;

  Shaper(
      Context context,
      long bytesPerSecond,
      BiConsumer<Message, IntConsumer> outlet,
      Runnable onIdle) {
    this.context = context;
    this.bytesPerNano = bytesPerSecond / 1e9;
    this.burstBytes = bytesPerSecond * BURST_SECONDS;
    this.outlet = outlet;
    this.onIdle = onIdle;
    this.drain = new Chore(context.loop(), this::drainAndWake);
    this.refilledNanos = context.loop().nanos();
  }

  /** Returns whether a message would go at once. If not, {@code onIdle} runs when one would. */
  boolean isIdle() {
    return queue.isEmpty() && tokens >= 0;
  }

  int queuedMessages() {
    return queue.size();
  }

  void offer(Message message, IntConsumer meter) {
    queue.add(new Queued(message, meter));
    drain();
  }

  /** Drops what waits, since the link has closed. */
  void close() {
    queue.clear();
    unmetered.set(0);
  }

  private void drainAndWake() {
    drain();
    if (isIdle()) {
      onIdle.run();
    }
  }

  private void drain() {
    boolean refundIsDue = unmetered.get() > 0;
    long now = context.loop().nanos();
    tokens += (now - refilledNanos) * bytesPerNano + (double) refundedBytes.getAndSet(0);
    tokens = Math.min(tokens, burstBytes);
    refilledNanos = now;
    while (tokens >= 0 && !queue.isEmpty()) {
      send(queue.remove());
      refundIsDue = true;
    }
    if (!isIdle()) {
      Duration debt = Duration.ofNanos((long) (-tokens / bytesPerNano)).plus(SHORTEST_WAIT);
      drain.after(refundIsDue && debt.compareTo(WAIT_FOR_REFUND) > 0 ? WAIT_FOR_REFUND : debt);
    }
  }

  private void send(Queued next) {
    long charged = next.message.frame().getSerializedSize() + Connection.weightOf(next.message);
    tokens -= (double) charged;
    unmetered.incrementAndGet();
    outlet.accept(
        next.message,
        wireBytes -> {
          refundedBytes.addAndGet(charged - wireBytes);
          unmetered.decrementAndGet();
          next.meter.accept(wireBytes);
        });
  }
}
