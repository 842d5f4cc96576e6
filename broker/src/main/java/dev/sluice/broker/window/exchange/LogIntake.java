package dev.sluice.broker.window.exchange;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.broker.sharing.Scan;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads an origin of this broker for a tap. */
final class LogIntake implements Intake, Scan.Sink {
  private static final int MAX_BACKLOG = 8;

  private final Tap tap;
  private final Context context;
  private final Log log;
  private final Relay relay;
  private final Alarm alarm;
  private @Nullable Scan scan;
  private boolean justLost;
  private long position;
  private boolean closed;

  // Under load the head is never quite reached, so the clock is that of an earlier head.
  private long clockMillis = Clocks.UNKNOWN;
  private long markedHead;
  private long markedMillis;

  LogIntake(Tap tap, Exchange exchange, Origin origin, Panes panes, long from, long to) {
    this.tap = tap;
    this.context = exchange.context;
    this.log = exchange.services.log();
    this.relay = exchange.services.sharing().relay(origin);
    this.alarm = new Alarm(context, tap::wake);
    this.position = from;
    mark();
    FieldSet fields = panes.query(origin.stream()).fields();
    panes
        .earliestNanos()
        .ifPresentOrElse(
            nanos -> log.seekTime(origin.id(), nanos, found -> open(panes, fields, found, to)),
            () -> context.loop().execute(() -> open(panes, fields, from, to)));
  }

  private void open(Panes panes, FieldSet fields, long firstWanted, long to) {
    if (!closed) {
      // If the reading before is gone, wanted ones may be too, and the scan must say so.
      onReadings(Batch.EMPTY, Math.max(position, Math.min(firstWanted - 1, to)));
      scan = position < to ? Scan.open(relay, position, to, panes.where(), fields, this) : null;
    }
  }

  private void mark() {
    markedHead = relay.head();
    markedMillis = settledMillis();
  }

  /** Returns the time up to which all that has arrived is in the log. */
  private long settledMillis() {
    return Clocks.wallMillis(context) - log.delay().toMillis();
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public long clockMillis() {
    if (position >= markedHead) {
      clockMillis = markedMillis;
      mark();
      clockMillis = position >= markedHead ? markedMillis : clockMillis;
    }
    return clockMillis;
  }

  @Override
  public void want(long wantedMillis) {
    if (wantedMillis != Clocks.NEVER && wantedMillis != Clocks.ANY && position >= markedHead) {
      alarm.within(wantedMillis - settledMillis());
    }
  }

  @Override
  public boolean isServed() {
    return true;
  }

  @Override
  public boolean isSliced() {
    return false;
  }

  @Override
  public void resume() {
    if (scan != null) {
      scan.resume();
    }
  }

  @Override
  public void close() {
    closed = true;
    if (scan != null) {
      scan.close();
      scan = null;
    }
  }

  @Override
  public boolean isReady() {
    return tap.backlog() < MAX_BACKLOG;
  }

  @Override
  public void onReadings(Batch readings, long upTo) {
    position = upTo;
    if (justLost && readings.size() > 0) {
      long[] timesNanos = Objects.requireNonNull(readings.meta(Meta.TIME)).words();
      tap.narrowLoss(Grid.millis(timesNanos[0]));
      justLost = false;
    }
    tap.take(cutter -> cutter.add(readings, upTo));
  }

  @Override
  public void onLost(long from, long to, String reason) {
    justLost = true;
    tap.onLoss(
        PanePage.Loss.newBuilder().setReason(reason).setUntil(Clocks.wallMillis(context)).build());
  }

  @Override
  public void onEnded() {
    scan = null;
  }

  @Override
  public void onDiverged() {
    scan = null;
    tap.close();
  }
}
