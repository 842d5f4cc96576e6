package dev.sluice.broker.core;

import dev.sluice.broker.edge.Allowance;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.wire.Caps;
import dev.sluice.readings.Values;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneOffset;

/**
 * What has been spent of a link's budget, kept by the end that dials. Replay stops at four fifths,
 * which leaves the rest to live flows; when all is spent the link closes until the next period.
 *
 * <p>The count on disk runs a step ahead of the true one, so a crash never forgets bytes.
 */
final class Quota {
  private static final double REPLAY_SHARE = 0.8;
  private static final int STEPS = 256;

  private final Context context;
  private final Log log;
  private final Peer peer;
  private final Allowance allowance;
  private final String key;
  private LocalDate renewal;
  private long spentBytes;
  private long savedBytes;

  Quota(Context context, Log log, Peer peer, Allowance allowance) {
    this.context = context;
    this.log = log;
    this.peer = peer;
    this.allowance = allowance;
    this.key = "budget/" + peer;
    byte[] remembered = log.remembered().get(key);
    if (remembered == null) {
      renewal = nextRenewal();
    } else {
      ByteBuffer saved = ByteBuffer.wrap(remembered);
      renewal = LocalDate.ofEpochDay(saved.getLong());
      spentBytes = saved.getLong();
      savedBytes = spentBytes;
    }
  }

  /** Counts bytes, and returns whether a new period has begun. */
  boolean spend(long bytes) {
    boolean renewed = followCalendar();
    boolean couldReplay = replayBytesLeft() > 0;
    boolean wasSpent = isSpent();
    spentBytes += bytes;
    if (spentBytes > savedBytes) {
      save(spentBytes + allowance.bytes() / STEPS);
    }
    if (isSpent() && !wasSpent) {
      report(Event.Kind.BUDGET_WARNING, "is spent, so it stays closed until " + renewal);
    } else if (couldReplay && replayBytesLeft() == 0) {
      report(Event.Kind.BUDGET_WARNING, "is nearly spent, so replay pauses until " + renewal);
    }
    return renewed;
  }

  // A clock that has gone back moves the date of renewal, but gives no new budget.
  private boolean followCalendar() {
    LocalDate next = nextRenewal();
    if (next.equals(renewal)) {
      return false;
    }
    boolean renewed = next.isAfter(renewal) && !today().isBefore(renewal);
    boolean wasShort = replayBytesLeft() == 0;
    renewal = next;
    spentBytes = renewed ? 0 : spentBytes;
    save();
    if (renewed && wasShort) {
      report(Event.Kind.BUDGET_RENEWED, "is renewed");
    }
    return renewed;
  }

  /** Stores the true count, as when the link has closed. */
  void save() {
    if (savedBytes != spentBytes || spentBytes == 0) {
      save(spentBytes);
    }
  }

  private void save(long bytes) {
    savedBytes = bytes;
    ByteBuffer value = ByteBuffer.allocate(2 * Long.BYTES);
    log.remember(key, value.putLong(renewal.toEpochDay()).putLong(bytes).array());
  }

  boolean isSpent() {
    return spentBytes >= allowance.bytes();
  }

  String whySpent() {
    return "the link's budget is spent until " + renewal;
  }

  void describe(Caps.Builder caps) {
    caps.setBudgetBytes(allowance.bytes()).setReplayBytesLeft(replayBytesLeft());
    caps.setSpentBytes(spentBytes);
  }

  private long replayBytesLeft() {
    return Math.max(0, (long) (allowance.bytes() * REPLAY_SHARE) - spentBytes);
  }

  private LocalDate today() {
    return LocalDate.ofInstant(Values.instant(context.wallNanos()), ZoneOffset.UTC);
  }

  private LocalDate nextRenewal() {
    return allowance.period().next(today());
  }

  private void report(Event.Kind kind, String what) {
    String message = "The budget of the link to %s %s".formatted(peer, what);
    context.report(
        new Event(kind, peer.toString(), message)
            .with("spent_bytes", spentBytes)
            .with("budget_bytes", allowance.bytes()));
  }
}
