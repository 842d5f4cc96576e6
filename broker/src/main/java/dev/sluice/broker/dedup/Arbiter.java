package dev.sluice.broker.dedup;

import dev.sluice.broker.dedup.History.Turn;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Meta;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides between several origins, a page at a time. Used on the loop.
 *
 * <p>A new judge first <i>recalls</i> the history: it is shown the echoes of every past turn, in
 * order. It waits a while for an origin that is out of reach, then goes on without it, and recalls
 * that origin's turns when it is back.
 */
final class Arbiter {
  /** Longer than links take to come up after a restart. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Context context;
  private final Topology topology;
  private final Host host;
  private final History history;
  private final FieldSet echoed;
  private final Map<Integer, Tributary> tributaries;
  private final Judge judge;
  private final Strand strand;
  private final List<Turn> toRecall;
  private final Chore endPatience;
  private final Set<Integer> doneWithout = new HashSet<>();
  private @Nullable Long waitingSinceNanos;
  private boolean failed;
  private int lastRank;

  /** Makes an arbiter over a view of the tributaries, by rank, whose judge lacks some turns. */
  Arbiter(
      Tributary.Shared shared, Map<Integer, Tributary> tributaries, Judge judge, List<Turn> lacks) {
    this.context = shared.services().context();
    this.topology = shared.services().topology();
    this.host = shared.host();
    this.history = shared.ledger().history;
    this.echoed = shared.recipe().echoed();
    this.tributaries = tributaries;
    this.judge = judge;
    this.strand = new Strand(context, this::fail);
    this.toRecall = new ArrayList<>(lacks);
    this.endPatience = new Chore(context.loop(), host::review);
  }

  Judge judge() {
    return judge;
  }

  boolean isBusy() {
    return strand.backlog() > 0;
  }

  /** Returns whether its judge has been shown exactly the history. */
  boolean isUpToDate() {
    return toRecall.isEmpty() && !isBusy() && !failed;
  }

  /** Returns whether an origin has turns that are still to be recalled. */
  boolean mustRecall(int rank) {
    return toRecall.stream().anyMatch(turn -> turn.rank() == rank);
  }

  /** Starts on the next piece of work, if there is any and none is under way. */
  void review() {
    if (isBusy() || failed) {
      return;
    }
    for (int i = 0; i < toRecall.size(); i++) {
      Tributary tributary = tributaries.get(toRecall.get(i).rank());
      if (tributary != null && (tributary.peek() != null || !tributary.isMissing())) {
        waitingSinceNanos = null;
        recall(i, tributary);
        return;
      } else if (!goesOnWithout(toRecall.get(i).rank())) {
        return;
      }
    }
    Tributary tributary = host.isReady() ? choose(tributaries.values()) : null;
    Page page = tributary == null ? null : tributary.peek();
    if (tributary != null && page != null) {
      decide(tributary, page);
    }
  }

  private boolean goesOnWithout(int rank) {
    Origin origin = topology.origin(history.id(rank));
    if (origin != null && !host.isMissing(origin.site())) {
      return false;
    } else if (doneWithout.contains(rank)) {
      return true;
    } else if (waitingSinceNanos == null) {
      waitingSinceNanos = context.loop().nanos();
    }
    Duration left = PATIENCE.minus(context.since(waitingSinceNanos));
    boolean forgotten = origin != null && !topology.sites().contains(origin.site());
    if (!host.isOneTime() && !forgotten && left.compareTo(Duration.ZERO) > 0) {
      endPatience.after(left);
      return false;
    }
    doneWithout.add(rank);
    String site = origin == null ? "a site" : "'" + origin.site().name() + "'";
    host.notice(
        "DEDUP goes on without the past readings of "
            + site
            + ", which is out of reach, and may keep repeats of them",
        false);
    return true;
  }

  private void recall(int index, Tributary tributary) {
    Page page = tributary.peek();
    if (page == null) {
      return;
    }
    Turn turn = toRecall.get(index);
    long to = Math.min(turn.to(), page.to());
    if (to == page.to()) {
      tributary.pop();
    }
    if (to == turn.to()) {
      toRecall.remove(index);
    } else {
      toRecall.set(index, new Turn(turn.rank(), to, turn.to()));
    }
    Batch echoes = page.echoes();
    Batch shown = echoes.slice(Rows.countBefore(echoes, turn.from()), Rows.countBefore(echoes, to));
    int origins = history.origins();
    strand.submit(
        () -> judge.judge(shown, turn.rank(), origins, page.floor()), verdicts -> host.review());
  }

  /**
   * A live query lets its origins take turns, and waits for none. A one-time query takes the
   * earliest page of all, so that copies meet while their keys are still in the filter.
   */
  private @Nullable Tributary choose(Collection<Tributary> all) {
    Tributary best = null;
    long bestOrder = 0;
    for (Tributary each : all) {
      Page page = each.isInDebt() || each.isComplete() ? null : each.peek();
      if (page != null) {
        long order =
            host.isOneTime()
                ? page.firstTimeNanos()
                : Math.floorMod(each.rank - lastRank - 1, history.origins());
        if (best == null || order < bestOrder) {
          best = each;
          bestOrder = order;
        }
      } else if (each.isBounded() && !each.isComplete() && !each.isMissing()) {
        return null;
      }
    }
    return best;
  }

  private void decide(Tributary tributary, Page page) {
    tributary.pop();
    lastRank = tributary.rank;
    int origins = history.origins();
    Batch readings =
        Rows.merge(echoed.project(page.rows()), page.echoes()).withProvenance(tributary.provenance);
    strand.submit(
        () -> judge.judge(readings, tributary.rank, origins, page.floor()),
        verdicts -> {
          if (!history.add(tributary.rank, page.to(), verdicts.grounds())) {
            context.count(Counter.DEDUP_TURNS_BLURRED);
          }
          long[] positions = Rows.words(readings, Meta.POSITION);
          tributary.settle(
              page,
              IntStream.range(0, readings.size())
                  .filter(row -> !verdicts.dropped().get(row))
                  .mapToLong(row -> positions[row])
                  .toArray());
          host.review();
        });
  }

  private void fail(Throwable cause) {
    failed = true;
    host.fail("DEDUP cannot keep its keys: " + cause.getMessage());
  }

  /** Stops, and frees its judge. */
  void close() {
    strand.close(judge::close);
  }
}
