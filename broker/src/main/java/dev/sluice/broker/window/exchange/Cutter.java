package dev.sluice.broker.window.exchange;

import dev.sluice.broker.window.partial.Aggregator;
import dev.sluice.broker.window.partial.Cursor;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Table;
import dev.sluice.broker.window.partial.Tables;
import dev.sluice.readings.Batch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a tap's input, and cuts it into slices. Used on the tap's strand.
 *
 * <p>By the time that a pane closes, the next has readings too. Input that lies wholly in later
 * panes is therefore kept apart, for as long as nothing earlier follows it, and a slice ends before
 * it: a stream in time order sends each pane once.
 */
final class Cutter {
  /**
   * What has been gathered.
   *
   * @param late whether there are groups in a pane that had closed at the last cut
   * @param firstOpen the first other pane with groups, or {@link Ranges#NONE}
   */
  record Holding(boolean late, long firstOpen) {
    static final Holding NOTHING = new Holding(false, Ranges.NONE);
  }

  /**
   * A slice.
   *
   * @param openGroups how many of its groups will have to be sent again, as their pane is open
   */
  record Cut(long to, long openGroups, Holding left) {}

  /** Some of a slice's groups. */
  record Page(Batch groups, boolean more) {}

  private final Panes panes;
  private final Aggregator aggregator;
  private final Table front;
  private final Table back;
  private final Table slice;
  private @Nullable Cursor unsent;
  private long sliceEnd;
  private long frontEnd;
  private long backEnd;
  private long closedBefore = Ranges.FIRST;

  Cutter(Panes panes, Tables tables, long origin, long from) {
    this.panes = panes;
    this.aggregator = new Aggregator(panes.layout(), panes.paneMillis(), origin);
    this.front = tables.newTable();
    this.back = tables.newTable();
    this.slice = tables.newTable();
    this.sliceEnd = from;
    this.frontEnd = from;
    this.backEnd = from;
  }

  /** Takes the wanted readings before a position. */
  Holding add(Batch readings, long upTo) throws IOException {
    if (readings.size() > 0) {
      aggregator.add(readings, tableFor(aggregator.firstPane(readings)));
    }
    return reach(upTo);
  }

  /** Takes the partials of the readings before a position. */
  Holding add(Table partials, long upTo) throws IOException {
    if (!partials.isEmpty()) {
      tableFor(partials.firstPaneSince(Ranges.FIRST)).absorb(partials);
    }
    return reach(upTo);
  }

  private Table tableFor(long firstPane) throws IOException {
    if (firstPane > front.firstPaneSince(closedBefore)) {
      return back;
    }
    front.absorb(back);
    return front;
  }

  private Holding reach(long position) {
    backEnd = position;
    frontEnd = back.isEmpty() ? position : frontEnd;
    return new Holding(
        front.firstPaneSince(Ranges.FIRST) < closedBefore, front.firstPaneSince(closedBefore));
  }

  /** Cuts the shortest slice that holds all that lies in the panes before one. It may be empty. */
  Cut cut(long firstOpen, long groupsHad) throws IOException {
    closedBefore = Math.max(closedBefore, firstOpen);
    if (back.firstPaneSince(Ranges.FIRST) < closedBefore) {
      front.absorb(back);
      frontEnd = backEnd;
    }
    if (front.isEmpty() || front.firstPaneSince(Ranges.FIRST) < closedBefore) {
      sliceEnd = frontEnd;
      slice.absorb(front);
      front.absorb(back);
    }
    Cursor cursor = slice.scan(Ranges.FIRST, Ranges.NONE);
    for (long skipped = 0; skipped < groupsHad && cursor.peek() != null; skipped++) {
      cursor.advance();
    }
    unsent = cursor;
    return new Cut(sliceEnd, slice.groupsSince(closedBefore), reach(backEnd));
  }

  /** Returns the next page of the last cut, of about this many bytes of groups in memory. */
  Page page(long bytes) throws IOException {
    if (unsent == null) {
      throw new IllegalStateException("no slice has been cut");
    }
    Page page = new Page(panes.layout().page(unsent.take(bytes)), unsent.peek() != null);
    if (!page.more) {
      unsent = null;
      slice.clear();
    }
    return page;
  }
}
