package dev.sluice.broker.sharing;

import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.FieldSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one origin's readings in order, from a position on: a flow to a neighbour, or a lane to a
 * client. Its {@link Relay} finds the slices and calls the methods here.
 *
 * <p>A reader numbers the changes to what it wants as revisions. Each slice comes with the latest
 * revision that it is sure to serve.
 */
public abstract class Reader {
  /** The end of a reader that has none. */
  public static final long ENDLESS = Long.MAX_VALUE;

  private final Relay relay;
  private final Runnable wake;
  private long position;
  private long end;
  private @Nullable Seat seat;

  /** It shares no feed that has a backlog, since it wants far less than those who caused one. */
  boolean alone;

  /** Makes a reader of the positions from {@code from} up to {@code end}. */
  protected Reader(Relay relay, long from, long end) {
    this.relay = relay;
    this.wake = () -> relay.seating().rouse(this);
    this.position = from;
    this.end = end;
  }

  public final Relay relay() {
    return relay;
  }

  /** Returns the first position that the reader has not dealt with. */
  public long position() {
    return position;
  }

  public final long end() {
    return end;
  }

  /** Moves past a range that has been dealt with. */
  protected final void advanceTo(long next) {
    position = next;
  }

  /** Returns what to run when {@link #isReady} may have turned true. */
  protected final Runnable wake() {
    return wake;
  }

  /** Returns what the reader wants now, as covers are widened by. */
  protected abstract List<Demand> demands();

  /** Returns the same as {@link #demands}, unrelaxed however many there are. */
  protected List<Demand> exactDemands() {
    return demands();
  }

  /** Returns the fields of its demands. */
  protected abstract FieldSet fields();

  /** Returns the revision of what it wants now. */
  protected int revision() {
    return 0;
  }

  /** Its feed is slow. If it stands for several subscriptions, it may become a reader for each. */
  protected void divide() {}

  /** Takes something that its subscribers should know of the way from the origin. */
  protected void onNote(String text) {}

  /** Returns how many queries it serves at this broker. */
  protected int queryCount() {
    return 0;
  }

  /** Returns the ids of the subscriptions that it serves at this broker. */
  protected Stream<Long> subscriptionIds() {
    return Stream.empty();
  }

  /** Returns whether it can take a slice now. If not, it has arranged for {@link #wake}. */
  protected abstract boolean isReady();

  /** It has been removed, and takes back each {@link #wake} that would keep it in memory. */
  protected void stopWaiting() {}

  /**
   * Takes readings from its position on, and advances: to {@code upTo}, or if that would be too
   * much at once, by at least one reading.
   */
  protected abstract void take(Slice slice, long upTo, int revision);

  /**
   * Its feed serves this revision at its position, but it takes nothing now. May be called
   * repeatedly.
   */
  protected void onWaiting(int revision) {}

  /** It has reached its end, and has been removed. */
  protected abstract void onEnded();

  /** The origin has a new epoch, and what the reader has had is still true. */
  protected void onNewEpoch() {}

  /** The origin's log no longer holds what the reader has had. It has been removed. */
  protected abstract void onDiverged();

  final @Nullable Seat seat() {
    return seat;
  }

  final void setSeat(@Nullable Seat seat) {
    this.seat = seat;
  }

  final void setEnd(long end) {
    this.end = end;
  }
}
