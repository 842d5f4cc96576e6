package dev.sluice.broker.window;

import static dev.sluice.broker.window.Ledger.UNPLACED;

import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.window.exchange.Clocks;
import dev.sluice.broker.window.exchange.Panes;
import dev.sluice.broker.window.exchange.Receiver;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Table;
import dev.sluice.predicate.query.Expr;
import dev.sluice.proto.wire.PanePage;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one operator gets of one origin.
 *
 * <p><i>News</i> is the partials of readings past the ledger's position. <i>History</i> is those of
 * the readings that an earlier operator, perhaps at another broker, dealt with. That is fetched
 * only for windows that are to be sent, so resuming costs the open windows and not the archive.
 */
final class Inflow {
  /** Hears of what arrives. */
  interface Listener {
    /** News or history has groups in these windows. */
    void onGroups(Ranges windows);

    /** Readings are gone, perhaps some of those on which rows of these windows were sent. */
    void onLoss(Inflow inflow, PanePage.Loss loss, Ranges windows);
  }

  private static final long MAX_MARGIN = 1L << 60;

  final long id;
  final Ledger.Account account;

  private final Workbench bench;
  private final Listener listener;
  private final Table news;
  private final Table history;
  private @Nullable Source source;
  private @Nullable Receiver newsReceiver;
  private long newsEnd = UNPLACED;
  private Ranges newsWindows = Ranges.EMPTY;
  private long clockMillis = Clocks.UNKNOWN;
  private @Nullable Receiver historyReceiver;
  private long historyEnd = UNPLACED;
  private Ranges lacking;
  private boolean hasUndrainedHistory;
  private long margin;

  Inflow(long id, Ledger.Account account, Workbench bench, Listener listener) {
    this.id = id;
    this.account = account;
    this.bench = bench;
    this.listener = listener;
    this.news = bench.tables().newTable();
    this.history = bench.tables().newTable();
    // Until the subscription's start is known, any earlier position may have history before it.
    this.lacking = account.position > 0 ? Ranges.ALL : Ranges.EMPTY;
  }

  /** Takes the latest word of where the origin is read from and to. */
  void place(Source next) {
    if (source == null) {
      account.position = Math.max(next.start(), Math.min(account.position, next.position()));
      newsEnd = account.position;
      historyEnd = account.position;
      lacking = historyEnd > next.start() ? Ranges.ALL : Ranges.EMPTY;
    }
    source = next;
  }

  boolean isPlaced() {
    return source != null;
  }

  /** Returns where a one-time query stops, if that is known. */
  long end() {
    return source == null ? Long.MAX_VALUE : source.end();
  }

  boolean isReachable() {
    Origin origin = bench.topology().origin(id);
    return origin != null && bench.topology().isReachable(origin.site());
  }

  /** Returns whether its broker has been declared gone for good. */
  boolean isForgotten() {
    Origin origin = bench.topology().origin(id);
    return origin != null && !isReachable() && !bench.topology().sites().contains(origin.site());
  }

  /** Returns the first window whose rows would name it as missing. */
  long missingSince() {
    return isForgotten() ? Ranges.NONE : firstOpen();
  }

  /** Returns whether it is in reach, and has caught up since it last was not. */
  boolean isPresent() {
    return clockMillis != Clocks.UNKNOWN;
  }

  boolean isServed() {
    return newsReceiver == null || newsReceiver.isServed();
  }

  /** Returns the first window that its clock has not closed. */
  long firstOpen() {
    return isPresent() ? bench.windows().firstOpenAt(clockMillis) : Ranges.FIRST;
  }

  /** Returns the position that its news reaches. */
  long newsEnd() {
    return source == null ? account.position : newsEnd;
  }

  Ranges newsWindows() {
    return newsWindows;
  }

  /** Returns those of some windows whose history has not arrived. */
  Ranges lacking(Ranges windows) {
    return windows.within(lacking);
  }

  /** Returns the furthest position that it has had or has asked for. */
  long furthest() {
    long asked = newsReceiver == null ? 0 : newsReceiver.end();
    return Math.max(newsEnd, asked == Long.MAX_VALUE ? 0 : asked);
  }

  /** Returns how many readings its news is known to be short of. */
  long lag() {
    return newsReceiver == null || newsReceiver.end() == Long.MAX_VALUE
        ? 0
        : newsReceiver.end() - newsEnd;
  }

  /** Keeps news coming up to a position, which may be endless. */
  void readTo(long limit) {
    clockMillis = isReachable() ? clockMillis : Clocks.UNKNOWN;
    if (newsReceiver != null && (newsReceiver.end() != limit || newsEnd >= limit)) {
      newsReceiver.close();
      newsReceiver = null;
    }
    if (newsReceiver == null && source != null && newsEnd < limit) {
      newsReceiver = receive(source, bench.panes(), newsEnd, limit, Ranges.ALL, this::onNews);
    }
  }

  /** Asks to hear when its clock closes the first of some windows that it has not closed yet. */
  void watch(Ranges windows) {
    if (newsReceiver != null) {
      long next = windows.plus(account.owed).ceiling(firstOpen());
      newsReceiver.want(
          !isPresent()
              ? Clocks.ANY
              : next == Ranges.NONE ? Clocks.NEVER : bench.windows().closesAtMillis(next));
    }
  }

  private void onNews(Receiver.Slice slice) {
    bench.pour(slice.table(), news);
    newsEnd = slice.to();
    newsWindows = newsWindows.plus(slice.spans()).rough();
    clockMillis = slice.clockMillis() == Clocks.UNKNOWN ? clockMillis : slice.clockMillis();
    if (slice.loss() != null) {
      listener.onLoss(this, slice.loss(), Ranges.EMPTY);
    }
  }

  /** Fetches the history of some windows, unless it has that or is busy with other. */
  void recall(Ranges windows) {
    if (historyReceiver != null || source == null || lacking(windows).isEmpty()) {
      return;
    }
    // Each fetch reads the log, so a lagging sensor must not cause one for each of its windows.
    Ranges wanted = lacking(lacking(windows).widened(margin));
    margin = Math.min(MAX_MARGIN, 2 * margin + 1);
    historyReceiver =
        receive(
            source,
            bench.panes().and(timesOf(wanted.rough())),
            source.start(),
            historyEnd,
            wanted,
            slice -> onHistory(slice, wanted));
  }

  private Expr timesOf(Ranges windows) {
    List<Expr> ranges = new ArrayList<>();
    for (int i = 0; i < windows.size(); i++) {
      ranges.add(Expr.timeRange(startNanos(windows.from(i)), endNanos(windows.to(i) - 1)));
    }
    // Said once more on its own, the earliest time lets the origin seek.
    Expr since = Expr.timeRange(startNanos(windows.from(0)), OptionalLong.empty());
    return ranges.size() == 1 ? ranges.get(0) : Expr.and(List.of(since, Expr.or(ranges)));
  }

  private OptionalLong startNanos(long window) {
    Grid grid = bench.windows();
    return window <= grid.lastAt(Grid.millis(Long.MIN_VALUE))
        ? OptionalLong.empty()
        : OptionalLong.of(Grid.nanos(grid.startMillis(Math.min(window, lastWindow() + 1))));
  }

  private OptionalLong endNanos(long window) {
    Grid grid = bench.windows();
    return window >= grid.firstAt(Grid.millis(Long.MAX_VALUE))
        ? OptionalLong.empty()
        : OptionalLong.of(Grid.nanos(grid.endMillis(window)));
  }

  private long lastWindow() {
    return bench.windows().lastAt(Grid.millis(Long.MAX_VALUE));
  }

  private void onHistory(Receiver.Slice slice, Ranges windows) {
    bench.pour(slice.table(), history);
    lacking = lacking.minus(windows);
    hasUndrainedHistory = true;
    historyReceiver = null;
    if (slice.loss() != null) {
      listener.onLoss(this, slice.loss(), windows);
    }
  }

  private Receiver receive(
      Source from,
      Panes panes,
      long start,
      long end,
      Ranges wanted,
      Consumer<Receiver.Slice> take) {
    Receiver.Target target =
        new Receiver.Target(bench.strand(), bench.tables(), bench.windows(), wanted);
    return bench
        .exchange()
        .receive(
            from.origin(),
            panes,
            start,
            end,
            target,
            new Receiver.Listener() {
              @Override
              public void onSlice(Receiver.Slice slice) {
                take.accept(slice);
                listener.onGroups(slice.spans());
              }

              @Override
              public void onServed() {
                bench.host().review();
              }

              @Override
              public void onRefused(String reason) {
                bench.host().fail(reason);
              }
            });
  }

  /** Hands a round all that has arrived. */
  void drain(Table totals, Table changes) {
    bench.pour(history, totals);
    hasUndrainedHistory = false;
    bench.pour(news, changes);
    newsWindows = Ranges.EMPTY;
  }

  /** Returns whether the totals of the windows before one could be dropped, and fetched again. */
  boolean canForget(long window) {
    return source == null
        || (historyReceiver == null && lacking.since(window).isEmpty() && !hasUndrainedHistory);
  }

  /** The totals of the windows before one are gone. */
  void forget(long window) {
    if (source != null && account.position > source.start()) {
      historyEnd = account.position;
      lacking = Ranges.of(Ranges.FIRST, window);
      margin = 0;
    }
  }

  void close() {
    if (newsReceiver != null) {
      newsReceiver.close();
    }
    if (historyReceiver != null) {
      historyReceiver.close();
    }
  }
}
