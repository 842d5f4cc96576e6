package dev.sluice.broker.http.server;

import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How long the door has waited for one client. It counts checks, not time, so that a pause of this
 * process is not blamed on the client. It runs on the channel's thread.
 */
final class Patience {
  private static final int CHECKS = 4;

  private final Channel channel;
  private final Crowd crowd;
  private final Runnable onExhausted;
  private final Future<?> timer;
  private boolean waiting = true;
  private int checksWaited;

  /**
   * Starts to wait. Past the limit, the task runs at each check until the next {@link #restart}.
   */
  Patience(Channel channel, Crowd crowd, Duration limit, Runnable onExhausted) {
    this.channel = channel;
    this.crowd = crowd;
    this.onExhausted = onExhausted;
    long nanos = limit.toNanos() / CHECKS;
    timer =
        channel.eventLoop().scheduleWithFixedDelay(this::check, nanos, nanos, TimeUnit.NANOSECONDS);
  }

  /** Waits afresh for the client, or not at all while the next step is the broker's. */
  void restart(boolean waitsForClient) {
    waiting = waitsForClient;
    checksWaited = 0;
    crowd.setWaitedFor(channel, waitsForClient);
  }

  void end() {
    timer.cancel(false);
  }

  private void check() {
    if (waiting && ++checksWaited > CHECKS) {
      onExhausted.run();
    }
  }
}
