package dev.sluice.broker.window.exchange;

import static dev.sluice.broker.sharing.Reader.ENDLESS;

import dev.sluice.broker.routing.Origin;

/** Serves a tap from the panes that this broker gets of another's origin. */
final class FeedIntake implements Intake, Receiver.Listener {
  private final Tap tap;
  private final Receiver receiver;
  private long position;
  private long clockMillis = Clocks.UNKNOWN;

  FeedIntake(
      Tap tap, Exchange exchange, Origin origin, Panes panes, long from, Receiver.Target target) {
    this.tap = tap;
    this.position = from;
    this.receiver = exchange.receive(origin, panes, from, ENDLESS, target, this);
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public long clockMillis() {
    return clockMillis;
  }

  @Override
  public void want(long wantedMillis) {
    receiver.want(wantedMillis > clockMillis ? wantedMillis : Clocks.NEVER);
  }

  @Override
  public boolean isServed() {
    return receiver.isServed();
  }

  @Override
  public boolean isSliced() {
    return true;
  }

  @Override
  public void resume() {}

  @Override
  public void close() {
    receiver.close();
  }

  @Override
  public void onSlice(Receiver.Slice slice) {
    position = slice.to();
    clockMillis = slice.clockMillis() == Clocks.UNKNOWN ? clockMillis : slice.clockMillis();
    if (slice.loss() != null) {
      tap.onLoss(slice.loss());
    }
    tap.take(cutter -> cutter.add(slice.table(), slice.to()));
  }

  @Override
  public void onServed() {
    tap.wake();
  }

  @Override
  public void onRefused(String reason) {
    tap.refuse(reason);
  }
}
