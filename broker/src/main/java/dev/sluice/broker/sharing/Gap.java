package dev.sluice.broker.sharing;

import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads, on another reader's behalf, the range between its position and the first slice with which
 * its feed serves it. Meanwhile that feed's slices wait, so that none crosses the link twice.
 */
final class Gap extends Reader {
  private final Seat seat;
  private final Reader owner;
  private final int revision;

  Gap(Seat seat, long end) {
    super(seat.reader.relay(), seat.reader.position(), end);
    this.seat = seat;
    this.owner = seat.reader;
    this.revision = owner.revision();
  }

  @Override
  public long position() {
    return owner.position();
  }

  // The owner's demands may change meanwhile. They then still hold whatever of this revision is
  // wanted any longer, and the gap claims no later one.
  @Override
  protected List<Demand> demands() {
    return owner.demands();
  }

  @Override
  protected FieldSet fields() {
    return owner.fields();
  }

  @Override
  protected int revision() {
    return revision;
  }

  @Override
  protected int queryCount() {
    return owner.queryCount();
  }

  @Override
  protected Stream<Long> subscriptionIds() {
    return owner.subscriptionIds();
  }

  @Override
  protected boolean isReady() {
    return owner.isReady();
  }

  @Override
  protected void take(Slice slice, long upTo, int served) {
    owner.take(slice, upTo, served);
  }

  @Override
  protected void onNote(String text) {
    owner.onNote(text);
  }

  @Override
  protected void onEnded() {
    seat.gap = null;
  }

  @Override
  protected void onDiverged() {
    onEnded();
  }
}
