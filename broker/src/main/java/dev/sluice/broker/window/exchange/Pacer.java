package dev.sluice.broker.window.exchange;

import dev.sluice.broker.window.exchange.Cutter.Holding;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Ranges;

/**
 * Decides when an endless tap cuts a slice. It changes what crosses a link and when, but no answer.
 * Times that are not named clocks are on this broker's steady clock.
 */
final class Pacer {
  /** How far the origin's clock may lag the asker's before the asker's closes panes instead. */
  private static final long MAX_LAG_MILLIS = 2000;

  /** A burst of late readings is sent when it has paused for this long, or gone on for the most. */
  private static final long PAUSE_MILLIS = 100;

  private static final long MAX_BURST_MILLIS = 1000;

  /**
   * A slice with a late reading also takes the open groups before it, which are then sent again.
   * Each delays the next such slice by this long, so one lagging sensor cannot undo the saving.
   */
  private static final long HOLD_MILLIS_PER_OPEN_GROUP = 100;

  private static final int MAX_HOLDS_PER_PANE = 4;

  private static final long NONE = Long.MAX_VALUE;

  private final Grid panes;
  private final boolean waitsForPauses;
  private Holding holding = Holding.NOTHING;
  private long askerAheadMillis;
  private long firstInputMillis;
  private long lastInputMillis;
  private long heldUntilMillis;

  Pacer(Grid panes, boolean waitsForPauses, long nowMillis) {
    this.panes = panes;
    this.waitsForPauses = waitsForPauses;
    this.heldUntilMillis = nowMillis;
  }

  void onAsked(long askerClockMillis, long nowMillis) {
    askerAheadMillis = askerClockMillis - nowMillis;
  }

  void onInput(Holding now, long nowMillis) {
    firstInputMillis = holding.equals(Holding.NOTHING) ? nowMillis : firstInputMillis;
    lastInputMillis = nowMillis;
    holding = now;
  }

  void onCut(Cutter.Cut cut, long nowMillis) {
    holding = cut.left();
    firstInputMillis = nowMillis;
    heldUntilMillis =
        nowMillis
            + Math.min(
                cut.openGroups() * HOLD_MILLIS_PER_OPEN_GROUP,
                panes.sizeMillis() / MAX_HOLDS_PER_PANE);
  }

  /** Returns the first pane that is open, given the origin's clock. */
  long firstOpen(long clockMillis, long nowMillis) {
    return panes.firstOpenAt(Math.max(clockMillis, lenientClock(nowMillis)));
  }

  private long lenientClock(long nowMillis) {
    return nowMillis + askerAheadMillis - MAX_LAG_MILLIS;
  }

  /** Returns the origin's clock at which the first open pane with groups closes. */
  long nextCloseMillis() {
    long pane = holding.firstOpen();
    return pane == Ranges.NONE ? Clocks.NEVER : panes.closesAtMillis(pane);
  }

  /**
   * Returns how long it is until a slice is due, unless the origin's clock gets there sooner; or
   * {@link Long#MAX_VALUE} if only more input can make one due.
   */
  long waitMillis(long clockMillis, long nowMillis) {
    if (holding.equals(Holding.NOTHING)) {
      return NONE;
    }
    long closeMillis = nextCloseMillis();
    long wait =
        closeMillis == Clocks.NEVER
            ? NONE
            : closeMillis <= clockMillis ? 0 : closeMillis - lenientClock(nowMillis);
    if (holding.late()) {
      wait = Math.min(wait, heldUntilMillis - nowMillis);
    }
    long burstEnd = firstInputMillis + Math.min(MAX_BURST_MILLIS, panes.sizeMillis());
    long pauseWait = Math.min(lastInputMillis + PAUSE_MILLIS, burstEnd) - nowMillis;
    return waitsForPauses ? Math.max(wait, pauseWait) : wait;
  }
}
