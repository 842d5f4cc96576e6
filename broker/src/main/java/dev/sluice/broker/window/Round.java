package dev.sluice.broker.window;

import dev.sluice.broker.window.partial.Cursor;
import dev.sluice.broker.window.partial.Group;
import dev.sluice.broker.window.partial.Layout;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out the rows that take a subscriber from one cursor to the next, by window and key. They
 * depend only on the two tables and the orders, so any broker can repeat them. Used on the strand.
 *
 * <p>It visits each group of the windows that close or are owed, and in other closed windows only
 * the groups that changed.
 */
final class Round {
  /**
   * What a round is to do.
   *
   * @param sentBefore the windows before this have been sent
   * @param closedBefore the windows before this will have been
   * @param whole the windows all of whose rows are to be sent
   * @param doubtful the windows in which any row may have been sent, whatever the totals say
   * @param revision that of its corrections
   */
  record Orders(
      long sentBefore,
      long closedBefore,
      Ranges whole,
      Ranges doubtful,
      long revision,
      Rows.Marks marks) {}

  /**
   * Some of the rows, perhaps none.
   *
   * @param windows a rough set of those that the rows are of
   * @param corrects whether a row has a revision above 0
   */
  record Page(Rows.Built rows, Ranges windows, boolean corrects, boolean more) {}

  /** A group as it was in the totals, if at all, and with its changes. */
  private record Change(@Nullable Group before, Group after) {}

  private final Orders orders;
  private final Layout layout;
  private final Rows rows;
  private final Table totals;
  private final Table.Lookup lookup;
  private final Cursor changes;
  private @Nullable Cursor unchanged;
  private int nextRange;

  Round(Orders orders, Layout layout, Rows rows, Table totals, Table changes) throws IOException {
    this.orders = orders;
    this.layout = layout;
    this.rows = rows;
    this.totals = totals;
    this.lookup = totals.lookup();
    this.changes = changes.scan(Ranges.FIRST, orders.closedBefore);
  }

  /** Returns the rows of the next groups, which weigh about this much. */
  Page next(long bytes) throws IOException {
    List<Change> visited = new ArrayList<>();
    long weight = 0;
    while (weight < bytes) {
      Change change = nextChange();
      if (change == null) {
        return page(visited, false);
      }
      visited.add(change);
      weight += change.after.weight();
    }
    return page(visited, true);
  }

  private @Nullable Change nextChange() throws IOException {
    Cursor whole = wholeWindows();
    Group total = whole == null ? null : whole.peek();
    Group change = changes.peek();
    int order = total == null ? 1 : change == null ? -1 : total.compareTo(change);
    if (whole != null && total != null && order <= 0) {
      whole.advance();
      if (order < 0 || change == null) {
        return new Change(total, total);
      }
    } else if (change == null) {
      return null;
    } else {
      total = orders.whole.contains(change.pane()) ? null : lookup.get(change);
    }
    changes.advance();
    return new Change(total, total == null ? change : layout.sum(total, change));
  }

  /** Returns a cursor that has the next of the totals in the whole windows; null if none has. */
  private @Nullable Cursor wholeWindows() throws IOException {
    while (unchanged == null || unchanged.peek() == null) {
      if (nextRange == orders.whole.size()) {
        return null;
      }
      unchanged = totals.scan(orders.whole.from(nextRange), orders.whole.to(nextRange));
      nextRange++;
    }
    return unchanged;
  }

  private Page page(List<Change> visited, boolean more) {
    Rows.Results results = rows.results(visited.stream().map(Change::after).toList());
    BitSet passes = results.passing();
    BitSet passed = passedBefore(visited, passes);
    List<Rows.Row> kept = new ArrayList<>();
    for (int i = 0; i < visited.size(); i++) {
      Change change = visited.get(i);
      long window = change.after.pane();
      boolean doubtful = orders.doubtful.contains(window);
      if (passes.get(i) || passed.get(i) || doubtful) {
        long revision = doubtful || wasJudged(change) ? orders.revision : 0;
        kept.add(new Rows.Row(i, window, revision, !passes.get(i)));
      }
    }
    return new Page(
        results.build(kept, orders.marks),
        Ranges.around(kept.stream().map(Rows.Row::window).toList()),
        kept.stream().anyMatch(row -> row.revision() > 0),
        more);
  }

  /** Returns whether the group was there when its window was last sent. */
  private boolean wasJudged(Change change) {
    return change.before != null && change.after.pane() < orders.sentBefore;
  }

  /** Returns which of the groups that fail HAVING now passed it when they were last sent. */
  private BitSet passedBefore(List<Change> visited, BitSet passes) {
    List<Integer> indexes = new ArrayList<>();
    List<Group> groups = new ArrayList<>();
    for (int i = passes.nextClearBit(0); i < visited.size(); i = passes.nextClearBit(i + 1)) {
      Group before = visited.get(i).before;
      if (before != null && wasJudged(visited.get(i))) {
        indexes.add(i);
        groups.add(before);
      }
    }
    BitSet passed = new BitSet();
    rows.results(groups).passing().stream().forEach(i -> passed.set(indexes.get(i)));
    return passed;
  }
}
