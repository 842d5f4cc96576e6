package dev.sluice.cli.pub;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Text;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.function.LongSupplier;

/**
 * Keeps the user informed from a thread of its own, since the reading one may be held up: a bar on
 * a terminal for a long file, and anywhere a reminder while the broker acknowledges nothing.
 */
final class Progress implements AutoCloseable {
  private static final int TICK_MILLIS = 200;
  private static final int FIRST_TICK_MILLIS = 600;
  private static final int FIRST_REMINDER_MILLIS = 10_000;
  private static final int MAX_REMINDER_GAP_MILLIS = 600_000;
  private static final int BAR_CELLS = 30;
  private static final String ERASE_LINE = "\r\033[K";

  private final Console console;
  private final LongSupplier published;
  private final LongSupplier acknowledged;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> ticks;
  private volatile double done = -1;

  // Guarded by this.
  private boolean shown;
  private boolean closed;
  private long lastStored;
  private long stalledMillis;
  private long remindAtMillis = FIRST_REMINDER_MILLIS;

  Progress(Console console, LongSupplier published, LongSupplier acknowledged) {
    this.console = console;
    this.published = published;
    this.acknowledged = acknowledged;
    ticks = timer.scheduleWithFixedDelay(this::tick, FIRST_TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
  }

  /** Says how much of a file is done, from 0 to 1. */
  void set(double share) {
    done = share;
  }

  /** Writes a message in place of the bar. */
  synchronized void tell(String message) {
    erase();
    console.tell(message);
  }

  @Override
  public synchronized void close() {
    closed = true;
    ticks.cancel(false);
    timer.shutdown();
    erase();
  }

  synchronized void tick() {
    if (closed) {
      return;
    }
    long stored = acknowledged.getAsLong();
    long waiting = published.getAsLong() - stored;
    if (waiting <= 0 || stored != lastStored) {
      stalledMillis = 0;
      remindAtMillis = FIRST_REMINDER_MILLIS;
    } else {
      stalledMillis += TICK_MILLIS;
    }
    lastStored = stored;
    if (stalledMillis >= remindAtMillis) {
      remindAtMillis += Math.min(remindAtMillis, MAX_REMINDER_GAP_MILLIS);
      tell(
          "still waiting for the broker after %d s, with %s stored and %s to be acknowledged"
              .formatted(stalledMillis / 1000, Text.count(stored, "reading"), Text.count(waiting)));
    }
    if (console.errIsTerminal() && done >= 0) {
      draw(done, stored + waiting == 0 ? "checking" : Text.count(stored) + " stored");
    }
  }

  private void draw(double share, String state) {
    int full = (int) (share * BAR_CELLS);
    String bar = "#".repeat(full) + "-".repeat(BAR_CELLS - full);
    // The cursor goes back to the start, so that another thread's message writes over the bar.
    console.err().print(ERASE_LINE + "[" + bar + "] " + (int) (100 * share) + "%  " + state + "\r");
    shown = true;
  }

  private void erase() {
    if (shown) {
      console.err().print(ERASE_LINE);
      shown = false;
    }
  }
}
