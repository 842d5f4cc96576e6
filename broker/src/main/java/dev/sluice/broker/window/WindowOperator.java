package dev.sluice.broker.window;

import static dev.sluice.broker.sharing.Reader.ENDLESS;
import static dev.sluice.broker.window.Ledger.UNPLACED;

import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.window.exchange.Clocks;
import dev.sluice.broker.window.exchange.Exchange;
import dev.sluice.broker.window.exchange.Panes;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Room;
import dev.sluice.broker.window.partial.Tables;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.Windowing;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.proto.wire.WindowState;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * Runs one subscriber's window query, in rounds.
 *
 * <ol>
 *   <li>It waits until news has come, or a window closes, or a site is back that rows lacked.
 *   <li>It fetches whatever history those windows need.
 *   <li>It writes the round into the ledger, and checkpoints.
 *   <li>It sends the round's rows, moves the ledger on, and checkpoints again.
 * </ol>
 *
 * An operator that finds a round in its ledger runs that first, for the host to drop the rows that
 * were had. If it cannot, it abandons the round, and later rows supersede whatever that one sent.
 */
final class WindowOperator implements Operator, Inflow.Listener {
  private final Host host;
  private final Workbench bench;
  private final Closing closing;
  private final Totals totals;
  private final Map<Long, Inflow> inflows = new TreeMap<>();
  private Ledger ledger;
  private boolean loaded;
  private boolean finishing;
  private Set<Long> complete = Set.of();

  /** The windows that have groups, and have not been sent. */
  private Ranges open = Ranges.EMPTY;

  WindowOperator(Host host, Services services, Exchange exchange, Room room) {
    Query query = host.query();
    Windowing windowing = (Windowing) query.operation().orElseThrow();
    Grid windows =
        new Grid(windowing.sizeMillis(), windowing.advanceMillis(), windowing.graceMillis());
    Panes panes =
        Panes.of(windowing, Expr.and(List.of(query.where(), host.timeRange(query.stream()))));
    this.host = host;
    this.bench =
        new Workbench(
            host,
            services.context(),
            services.topology(),
            exchange,
            panes,
            windows,
            new Strand(services.context(), fault -> host.fail(exchange.describe(fault))),
            new Tables(panes.layout(), room));
    this.closing = new Closing(bench);
    this.totals = new Totals(bench, new Rows(query, windowing, panes.layout(), windows));
    this.ledger = new Ledger(windows);
  }

  @Override
  public void review() {
    if (!loaded && !load()) {
      return;
    }
    meetOrigins();
    totals.proceed();
    WindowState.Round begun = totals.isBusy() ? null : ledger.round;
    if (begun != null && !repeat(begun)) {
      ledger.abandonRound();
    } else if (begun != null) {
      return;
    }
    inflows.values().forEach(inflow -> inflow.readTo(inflow.end()));
    if (!totals.isBusy() && !finishing) {
      if (host.hasEnded()) {
        planLast();
      } else if (inflows.values().stream().allMatch(inflow -> inflow.end() == ENDLESS)) {
        planNext();
      }
    }
    inflows.values().forEach(inflow -> inflow.watch(open));
  }

  private boolean load() {
    try {
      ledger = Ledger.read(host.savedState(), bench.windows(), host.isEdited());
    } catch (IllegalArgumentException e) {
      host.fail("the cursor cannot be used: " + e.getMessage() + "; remove it to start afresh");
      return false;
    }
    ledger.accounts.forEach((id, account) -> inflowOf(id, account.site));
    loaded = true;
    return true;
  }

  private Inflow inflowOf(long origin, String site) {
    return inflows.computeIfAbsent(
        origin, id -> new Inflow(id, ledger.account(id, site), bench, this));
  }

  private void meetOrigins() {
    String stream = host.query().stream();
    bench.topology().origins(stream).forEach(each -> inflowOf(each.id(), each.site().name()));
    for (Source source : host.sources(stream)) {
      Inflow inflow = inflowOf(source.origin().id(), source.origin().site().name());
      if (!inflow.isPlaced()
          && source.position() < ledger.positions().getOrDefault(inflow.id, 0L)) {
        ledger.doubtAll();
      }
      inflow.place(source);
    }
  }

  /** Gets as far as it can with the round that an earlier operator began; false if it never can. */
  private boolean repeat(WindowState.Round round) {
    List<Inflow> taking =
        round.getOriginsList().stream().map(origin -> inflowOf(origin.getId(), "")).toList();
    Ranges needed = Ranges.ofBounds(round.getWindowsList());
    boolean ready = true;
    for (int i = 0; i < taking.size(); i++) {
      Inflow inflow = taking.get(i);
      WindowState.Round.Origin goal = round.getOrigins(i);
      if (goal.hasPosition()) {
        inflow.readTo(goal.getPosition());
        inflow.recall(needed);
        if (inflow.newsEnd() < goal.getPosition() || !inflow.lacking(needed).isEmpty()) {
          ready = false;
          if (closing.isMissing(inflow)) {
            return false;
          }
        }
      }
    }
    if (ready && !round.getPartial()) {
      run(taking);
    }
    return !round.getPartial();
  }

  private void planNext() {
    Collection<Inflow> all = inflows.values();
    Ranges needed = needed(Inflow::missingSince);
    all.forEach(inflow -> inflow.recall(needed));
    boolean waits = false;
    for (Inflow inflow : all) {
      waits |= closing.awaits(inflow) || (inflow.isPresent() && !inflow.lacking(needed).isEmpty());
    }
    if (waits) {
      return;
    }
    Ranges closed = closing.closing(open, all);
    if (!closed.isEmpty()
        || !owed(Inflow::missingSince).before(ledger.closedBefore).isEmpty()
        || all.stream().anyMatch(inflow -> inflow.newsEnd() > inflow.account.position)) {
      begin(false, Math.max(ledger.closedBefore, closed.end()), needed, Inflow::missingSince);
    } else {
      totals.trim(ledger.closedBefore, all);
    }
  }

  private void planLast() {
    Ranges needed =
        needed(inflow -> hasAllNews(inflow) || inflow.isForgotten() ? Ranges.NONE : Ranges.FIRST);
    inflows.values().forEach(inflow -> inflow.recall(needed));
    ToLongFunction<Inflow> missingSince =
        inflow ->
            inflow.isForgotten() || (hasAllNews(inflow) && inflow.lacking(needed).isEmpty())
                ? Ranges.NONE
                : Ranges.FIRST;
    if (inflows.values().stream()
        .allMatch(
            each -> missingSince.applyAsLong(each) > Ranges.FIRST || closing.isMissing(each))) {
      begin(true, Ranges.NONE, needed, missingSince);
    }
  }

  private static boolean hasAllNews(Inflow inflow) {
    return inflow.newsEnd() >= inflow.end();
  }

  /** Returns the windows whose totals the next round may read. */
  private Ranges needed(ToLongFunction<Inflow> missingSince) {
    Ranges needed = Ranges.of(ledger.closedBefore, Ranges.NONE).plus(owed(missingSince));
    for (Inflow inflow : inflows.values()) {
      needed = needed.plus(inflow.newsWindows());
    }
    return needed;
  }

  /** Returns the windows that were sent without an origin that is no longer missing from them. */
  private Ranges owed(ToLongFunction<Inflow> missingSince) {
    Ranges owed = Ranges.EMPTY;
    for (Inflow inflow : inflows.values()) {
      owed = owed.plus(inflow.account.owed.before(missingSince.applyAsLong(inflow)));
    }
    return owed;
  }

  private void begin(
      boolean last, long closedBefore, Ranges needed, ToLongFunction<Inflow> missingSince) {
    WindowState.Round.Builder round =
        WindowState.Round.newBuilder().setLast(last).setClosedBefore(closedBefore);
    Ranges windows = open.plus(owed(missingSince));
    Map<Long, Ranges> lacking = new TreeMap<>();
    for (Inflow inflow : inflows.values()) {
      WindowState.Round.Origin.Builder origin = round.addOriginsBuilder().setId(inflow.id);
      origin.setMissingSince(missingSince.applyAsLong(inflow));
      if (inflow.newsEnd() != UNPLACED) {
        origin.setPosition(inflow.newsEnd());
      }
      windows = windows.plus(inflow.newsWindows());
      lacking.put(inflow.id, inflow.lacking(needed).before(closedBefore));
    }
    ledger.begin(round.addAllWindows(windows.before(closedBefore).rough().bounds()), lacking);
    host.checkpoint(ledger.positions(), ledger.write());
    finishing = last;
    run(List.copyOf(inflows.values()));
  }

  private void run(List<Inflow> taking) {
    closing.onRound();
    totals.begin(
        ledger.orders(),
        taking,
        (sent, corrects) -> {
          long wallMillis = Clocks.wallMillis(bench.context());
          complete = ledger.completeOrigins();
          ledger.end(sent, corrects, bench.windows().firstOpenAt(wallMillis));
          open = open.since(ledger.closedBefore);
          host.checkpoint(ledger.positions(), ledger.write());
          host.review();
        });
  }

  @Override
  public void onGroups(Ranges windows) {
    open = open.plus(windows.since(ledger.closedBefore)).rough();
    host.review();
  }

  @Override
  public void onLoss(Inflow inflow, PanePage.Loss loss, Ranges windows) {
    host.notice(
        "readings of '%s' at '%s' are gone (%s); rows that may lack them have @expired"
            .formatted(host.query().stream(), inflow.account.site, loss.getReason()),
        true);
    if (!totals.isBusy()) {
      ledger.abandonRound();
    }
    ledger.doubt(windows.before(ledger.closedBefore));
    ledger.expiredBefore =
        Math.max(ledger.expiredBefore, bench.windows().lastAt(loss.getUntil()) + 1);
  }

  @Override
  public boolean isInForce() {
    return loaded
        && inflows.values().stream().allMatch(each -> each.isServed() || !each.isReachable());
  }

  @Override
  public boolean isFinished() {
    return finishing && !totals.isBusy();
  }

  @Override
  public boolean isComplete(Origin origin) {
    return complete.contains(origin.id());
  }

  @Override
  public long furthest(Origin origin) {
    Inflow inflow = inflows.get(origin.id());
    return inflow == null ? 0 : inflow.furthest();
  }

  @Override
  public long lag() {
    return inflows.values().stream().mapToLong(Inflow::lag).sum();
  }

  @Override
  public void close() {
    inflows.values().forEach(Inflow::close);
    bench.strand().close(bench.tables()::clear);
  }
}
