package dev.sluice.broker.window.exchange;

import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Table;
import dev.sluice.broker.window.partial.Tables;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.readings.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Takes one origin's slices from a position on, and hands over each once it is whole. Pages go into
 * a table that can spill, so a receiver never holds up its feed for longer than that takes. Used on
 * the loop.
 */
public final class Receiver {
  /** Pages that may wait for the strand; past it the feed asks for no more. */
  private static final int MAX_BACKLOG = 2;

  /**
   * The partials of the readings from the last slice's end up to {@code to}.
   *
   * @param table the listener's from now on, to be used on its strand
   * @param spans a rough set of those that the table has groups in
   * @param clockMillis as in {@link PanePage}, or {@link Clocks#UNKNOWN}
   */
  public record Slice(
      long to, Table table, Ranges spans, long clockMillis, PanePage.@Nullable Loss loss) {}

  /** Hears what a receiver gets. It is never called from inside a call to the receiver. */
  public interface Listener {
    /** Takes the next slice. */
    void onSlice(Slice slice);

    /** The receiver has come to be {@link #isServed}. */
    void onServed();

    /** Nothing more will come, for a reason that a user should see. */
    void onRefused(String reason);
  }

  /** Where partials go: summed into the wanted spans of a grid, in a strand's tables. */
  public record Target(Strand strand, Tables tables, Grid grid, Ranges wanted) {}

  final Panes panes;
  final long end;

  private final Target target;
  private final Listener listener;
  private @Nullable Feed feed;
  private Table arriving;
  private long wantedClock = Clocks.NEVER;
  private int pagesWaiting;
  private int slicesWaiting;
  private boolean served;
  private boolean closed;

  Receiver(Panes panes, long end, Target target, Listener listener) {
    this.panes = panes;
    this.end = end;
    this.target = target;
    this.listener = listener;
    this.arriving = target.tables.newTable();
  }

  /** Returns the position at which it stops. */
  public long end() {
    return end;
  }

  /** Returns whether the origin has been known to be at work for it. */
  public boolean isServed() {
    return served;
  }

  /**
   * Asks for a slice, even an empty one, once the origin's clock shows this. One slice meets it.
   */
  public void want(long clockMillis) {
    boolean sooner = clockMillis < wantedClock;
    wantedClock = clockMillis;
    if (sooner) {
      wake();
    }
  }

  /** Stops, and frees the slice that was arriving. The listener hears no more. */
  public void close() {
    if (!closed) {
      closed = true;
      abandonSlice();
      if (feed != null) {
        feed.remove(this);
      }
    }
  }

  void moveTo(Feed next) {
    feed = next;
  }

  private void wake() {
    if (feed != null) {
      feed.wake();
    }
  }

  /** A slice that the listener has yet to see may be the one that it wants. */
  long wantedClock() {
    return slicesWaiting > 0 ? Clocks.NEVER : wantedClock;
  }

  /** Returns whether it serves another broker. */
  boolean isOnward() {
    return listener instanceof FeedIntake;
  }

  boolean isReady() {
    return pagesWaiting + slicesWaiting <= MAX_BACKLOG;
  }

  void onServed() {
    if (!served && !closed) {
      served = true;
      listener.onServed();
    }
  }

  void onRefused(String reason) {
    if (!closed) {
      close();
      listener.onRefused(reason);
    }
  }

  void onPage(Batch page, Panes written) {
    Table table = arriving;
    pagesWaiting++;
    target.strand.submit(
        () -> {
          table.add(
              panes.layout().groups(page, written.layout()),
              written.paneMillis(),
              target.grid,
              target.wanted);
          return true;
        },
        done -> {
          pagesWaiting--;
          wake();
        });
  }

  void onSliceEnd(long to, long clockMillis, PanePage.@Nullable Loss loss) {
    Table table = arriving;
    arriving = target.tables.newTable();
    slicesWaiting++;
    target.strand.submit(
        table::panes,
        spans -> {
          slicesWaiting--;
          wantedClock = clockMillis >= wantedClock ? Clocks.NEVER : wantedClock;
          if (closed) {
            free(table);
          } else {
            listener.onSlice(new Slice(to, table, spans, clockMillis, loss));
            wake();
          }
        });
  }

  void abandonSlice() {
    free(arriving);
    arriving = target.tables.newTable();
  }

  private void free(Table table) {
    target.strand.submit(
        () -> {
          table.clear();
          return true;
        },
        done -> {});
  }
}
