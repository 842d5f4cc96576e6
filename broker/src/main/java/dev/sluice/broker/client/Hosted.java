package dev.sluice.broker.client;

import com.google.protobuf.ByteString;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Operators;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Site;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One query of a subscription that has an operator. It keeps that query's part of the cursor. */
final class Hosted implements Member {
  private final Subscription subscription;
  private final Clients clients;
  private final Compiled.Operated item;
  private final Operators kind;
  private final Bound to;
  private final boolean oneTime;
  private final Map<String, Sources> streams = new LinkedHashMap<>();
  private final Map<String, Expr> timeRanges = new LinkedHashMap<>();
  private final Outlet outlet;
  private ByteString state;
  private long stateFingerprint;
  private @Nullable Run run;

  /** Resumes from a cursor, which is the default one for a query that starts afresh. */
  Hosted(
      Subscription subscription, Compiled.Operated item, Subscribe request, OperatorCursor saved) {
    this.subscription = subscription;
    this.clients = subscription.session.clients;
    this.item = item;
    this.kind = clients.operatorsFor(item.query());
    this.to = request.getTo();
    this.oneTime = request.hasTo();
    this.state = saved.getState();
    this.stateFingerprint = state.isEmpty() ? item.fingerprint() : saved.getFingerprint();
    this.outlet =
        new Outlet(
            subscription,
            item.index(),
            isEdited() ? 0 : saved.getRows(),
            () -> subscription.review(this));
    long now = clients.clock.nowNanos();
    for (String stream : item.query().streams()) {
      Optional<StreamCursor> resumed =
          saved.getStreamsList().stream().filter(each -> each.getStream().equals(stream)).findAny();
      StreamCursor cursor =
          resumed.orElseGet(() -> Starts.cursorFor(stream, request.getFrom(), now));
      streams.computeIfAbsent(
          stream, name -> new Sources(subscription, this, cursor, resumed.isEmpty()));
      timeRanges.put(stream, Starts.timeRange(cursor, to));
    }
  }

  private boolean isEdited() {
    return stateFingerprint != item.fingerprint();
  }

  OperatorCursor cursor() {
    OperatorCursor.Builder cursor =
        OperatorCursor.newBuilder()
            .setQuery(item.index())
            .setFingerprint(stateFingerprint)
            .setState(state)
            .setRows(outlet.rows());
    streams.values().forEach(sources -> cursor.addStreams(sources.takeCursor()));
    return cursor.build();
  }

  @Override
  public Set<String> streams() {
    return streams.keySet();
  }

  @Override
  public void open() {
    streams.values().forEach(sources -> sources.extent.open(null));
  }

  @Override
  public void onDeadline() {
    streams.values().forEach(sources -> sources.extent.onDeadline());
  }

  // At once, and not at the next review: an answer from the new epoch may be right behind.
  @Override
  public void onOrigin(Origin origin) {
    Sources sources = streams.get(origin.stream());
    if (sources != null
        && !sources.follow(origin, old -> run == null ? 0 : run.operator.furthest(old))) {
      stopRun();
      outlet.rewind();
    }
  }

  @Override
  public void review() {
    boolean changed = false;
    for (Sources sources : streams.values()) {
      changed |= sources.review();
      if (sources.takeBranched()) {
        stopRun();
        outlet.countAfresh();
      }
    }
    if (changed) {
      outlet.send(cursor());
    }
    if (run == null && !isAsking()) {
      run = new Run();
    }
    if (run != null) {
      run.operator.review();
    }
  }

  private boolean isAsking() {
    return streams.values().stream().anyMatch(sources -> sources.extent.isAsking());
  }

  @Override
  public boolean isInForce() {
    return !isAsking() && run != null && run.operator.isInForce();
  }

  @Override
  public boolean isFinished() {
    return hasEnded() && run != null && run.operator.isFinished();
  }

  private boolean hasEnded() {
    return streams.values().stream().allMatch(sources -> sources.extent.isOver(sources::hasBegun));
  }

  @Override
  public void reportUnanswered() {
    for (Sources sources : streams.values()) {
      sources.extent.reportUnanswered(
          origin -> sources.hasBegun(origin) && run != null && run.operator.isComplete(origin));
    }
  }

  @Override
  public long lag() {
    return run == null ? 0 : run.operator.lag();
  }

  @Override
  public void close() {
    stopRun();
    outlet.close();
    streams.values().forEach(sources -> sources.extent.close());
  }

  private void stopRun() {
    Run stopped = run;
    run = null;
    if (stopped != null) {
      stopped.operator.close();
    }
  }

  /** One operator's life. What it says after that is ignored. */
  private final class Run implements Host {
    private final Operator operator = kind.open(this);

    @Override
    public Query query() {
      return item.query();
    }

    @Override
    public Expr timeRange(String stream) {
      return timeRanges.getOrDefault(stream, Expr.TRUE);
    }

    @Override
    public boolean isOneTime() {
      return oneTime;
    }

    @Override
    public ByteString savedState() {
      return state;
    }

    @Override
    public long takeRowsHad() {
      return outlet.skipNone();
    }

    @Override
    public boolean isEdited() {
      return Hosted.this.isEdited();
    }

    @Override
    public List<Source> sources(String stream) {
      Sources sources = streams.get(stream);
      return sources == null ? List.of() : sources.list();
    }

    @Override
    public boolean hasEnded() {
      return Hosted.this.hasEnded();
    }

    @Override
    public boolean isSettled() {
      return !isAsking();
    }

    @Override
    public boolean isMissing(Site site) {
      return clients.absences.isMissing(site);
    }

    @Override
    public boolean isReady() {
      return run == this && outlet.isReady();
    }

    @Override
    public void checkpoint(Map<Long, Long> positions, ByteString next) {
      if (run != this) {
        return;
      }
      boolean moved = !next.equals(state) || isEdited();
      for (Sources sources : streams.values()) {
        moved |= sources.moveTo(positions);
      }
      if (moved) {
        state = next;
        stateFingerprint = item.fingerprint();
        outlet.countAfresh();
        outlet.send(cursor());
      }
    }

    @Override
    public void emit(Batch fields, Batch outputs) {
      if (run == this) {
        outlet.send(fields, outputs);
      }
    }

    @Override
    public void select(Batch readings) {
      int[] rows = IntStream.range(0, readings.size()).toArray();
      Evaluator evaluator = new Evaluator(readings);
      List<String> names = new ArrayList<>();
      List<Column> columns = new ArrayList<>();
      for (Query.Output output : query().outputs()) {
        if (output.expr() != null) {
          names.add(output.name());
          columns.add(evaluator.evaluate(output.expr(), rows, rows.length));
        }
      }
      boolean all = names.size() < query().outputs().size();
      emit(Projection.starOf(readings, all), Batch.of(rows.length, names, columns));
    }

    @Override
    public void notice(String text, boolean incomplete) {
      if (run == this) {
        subscription.notice(text, incomplete);
      }
    }

    @Override
    public void fail(String reason) {
      if (run == this) {
        subscription.failSoon(reason);
      }
    }

    @Override
    public void review() {
      subscription.review(Hosted.this);
    }
  }
}
