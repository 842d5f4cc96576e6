package dev.sluice.broker.site;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.WrappedLog;
import dev.sluice.proto.wire.Membership;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * A log that another process may have taken over, unknown to this one, and whose writes may hang.
 */
final class PartitionLog extends WrappedLog {
  private static final String PROBE_KEY = "probe";

  private final Membership membership;
  private final Loop loop;
  private final Queue<Long> waitingSinceNanos = new ArrayDeque<>();

  PartitionLog(Log shared, Membership membership, Loop loop) {
    super(shared);
    this.membership = membership;
    this.loop = loop;
  }

  @Override
  public Membership membership() {
    return membership;
  }

  /** Only the present holder can write, so a write proves that no later reading lies elsewhere. */
  @Override
  public void whenCurrent(String stream, Runnable task) {
    remember(PROBE_KEY, new byte[0]);
    whenRemembered(stored -> super.whenCurrent(stream, task));
  }

  @Override
  public void append(
      String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done) {
    waitingSinceNanos.add(loop.nanos());
    super.append(
        stream,
        publisher,
        sequence,
        batch,
        outcome -> {
          waitingSinceNanos.remove();
          done.accept(outcome);
        });
  }

  @Override
  public Duration delay() {
    Long oldest = waitingSinceNanos.peek();
    return oldest == null ? Duration.ZERO : Duration.ofNanos(loop.nanos() - oldest);
  }
}
