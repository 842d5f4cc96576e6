package dev.sluice.broker.dedup;

import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's DEDUP query, at its broker. Used on the loop.
 *
 * <ul>
 *   <li>While the stream has one origin, that origin's verdicts are final, and nothing is
 *       remembered here.
 *   <li>When a second appears, an {@link Arbiter} takes over for good.
 * </ul>
 */
final class DedupOperator implements Operator {
  private final Dedups dedups;
  private final Services services;
  private final Host host;
  private final Map<Long, Tributary> byId = new HashMap<>();
  private final Map<Integer, Tributary> byRank = new TreeMap<>();
  private Tributary.@Nullable Shared shared;
  private @Nullable Arbiter arbiter;
  private boolean refused;

  DedupOperator(Dedups dedups, Services services, Host host) {
    this.dedups = dedups;
    this.services = services;
    this.host = host;
  }

  @Override
  public void review() {
    if (shared == null && !refused) {
      shared = start();
      refused = shared == null;
    }
    if (shared == null || !place(shared)) {
      return;
    }
    History history = shared.ledger().history;
    if (arbiter == null && history.origins() > 1) {
      arbiter = appoint(shared);
    }
    byRank.values().forEach(Tributary::review);
    if (arbiter != null) {
      arbiter.review();
    } else {
      byRank.values().forEach(tributary -> trust(tributary, history));
    }
    byRank.values().forEach(Tributary::review);
  }

  private Tributary.@Nullable Shared start() {
    Optional<String> refusal = dedups.admit(this);
    if (refusal.isPresent()) {
      host.fail(refusal.get());
      return null;
    }
    Query query = host.query();
    Recipe recipe = Recipe.of(query.and(host.timeRange(query.stream())));
    try {
      Ledger ledger = Ledger.open(host);
      return new Tributary.Shared(services, host, ledger, recipe, Recipe.digest(recipe.sql()));
    } catch (IllegalArgumentException e) {
      host.fail("DEDUP cannot resume from this cursor: " + e.getMessage());
      return null;
    }
  }

  private boolean place(Tributary.Shared common) {
    for (Source source : host.sources(common.recipe().stream())) {
      Tributary tributary = byId.get(source.origin().id());
      if (tributary != null) {
        tributary.follow(source);
      } else if (common.ledger().history.origins() >= Judge.MAX_ORIGINS) {
        host.fail("DEDUP takes a stream of at most " + Judge.MAX_ORIGINS + " origins");
        return false;
      } else {
        tributary = new Tributary(common, source);
        byId.put(source.origin().id(), tributary);
        byRank.put(tributary.rank, tributary);
        if (arbiter != null) {
          tributary.echo(arbiter.mustRecall(tributary.rank));
        }
      }
    }
    return true;
  }

  private Arbiter appoint(Tributary.Shared common) {
    History history = common.ledger().history;
    Judge judge = dedups.takeIdle(standing(common));
    boolean recalling = judge == null;
    if (recalling && history.isBlurred()) {
      host.notice(
          "DEDUP resumes from more races between sites than a cursor can hold; for keys that were"
              + " in those, the span may now be counted from another site's copy",
          false);
    }
    byRank.values().forEach(tributary -> tributary.echo(recalling));
    return judge == null
        ? new Arbiter(common, byRank, dedups.newJudge(common.recipe()), history.turns())
        : new Arbiter(common, byRank, judge, List.of());
  }

  private Dedups.Standing standing(Tributary.Shared common) {
    return new Dedups.Standing(
        common.digest(),
        common.ledger().history.write().build(),
        byRank.values().stream().map(each -> each.source().origin().lineage()).toList());
  }

  /** Takes a lone origin's verdicts as they are. */
  private void trust(Tributary tributary, History history) {
    for (Page page = tributary.peek();
        page != null && host.isReady() && !tributary.isInDebt();
        page = tributary.peek()) {
      tributary.pop();
      history.add(tributary.rank, page.to(), Rows.NO_POSITIONS);
      tributary.settle(page, Rows.positions(page.rows()));
      tributary.review();
    }
  }

  /** Its starts are fixed, and the logs hold all that follows them, so it need wait for nobody. */
  @Override
  public boolean isInForce() {
    return shared != null;
  }

  @Override
  public boolean isFinished() {
    return shared != null
        && (arbiter == null || !arbiter.isBusy())
        && byRank.values().stream().allMatch(each -> each.isComplete() || each.isMissing());
  }

  @Override
  public boolean isComplete(Origin origin) {
    Tributary tributary = byId.get(origin.id());
    return tributary != null && tributary.isComplete();
  }

  @Override
  public long furthest(Origin origin) {
    Tributary tributary = byId.get(origin.id());
    return tributary == null ? 0 : tributary.furthest();
  }

  @Override
  public long lag() {
    return byRank.values().stream().mapToLong(Tributary::lag).sum();
  }

  Optional<Status.Dedup> report() {
    return Optional.ofNullable(arbiter).map(each -> each.judge().report("subscriber", false));
  }

  @Override
  public void close() {
    dedups.forget(this);
    byRank.values().forEach(Tributary::close);
    if (shared != null && arbiter != null && arbiter.isUpToDate() && !host.isOneTime()) {
      dedups.keepIdle(standing(shared), arbiter.judge());
    } else if (arbiter != null) {
      arbiter.close();
    }
  }
}
