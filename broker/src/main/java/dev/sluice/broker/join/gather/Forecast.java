package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.gather.Costs.Links;
import dev.sluice.broker.join.gather.Costs.Way;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.routing.Route;
import dev.sluice.proto.wire.Plan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Works out for {@code explain} what a join of the stored readings would cost, by the surveys and
 * trials with which the join itself would begin. No reading travels.
 */
public final class Forecast implements Gatherer.Listener {
  /** Of a longer history it looks at this many steps' worth of the latest readings. */
  private static final int STEPS = 4;

  /** The most pairs of origins that it tries. */
  private static final int MAX_MEETINGS = 64;

  private final Gatherer gatherer;
  private final Plan.Join.Builder plan;
  private final Runnable done;
  private final Deque<List<Origin>> untried = new ArrayDeque<>();
  private boolean trying;

  private Forecast(Gatherer gatherer, Plan.Join.Builder plan, Runnable done) {
    this.gatherer = gatherer;
    this.plan = plan;
    this.done = done;
  }

  /** Adds each pair of origins to a plan, with a gatherer of its own, then runs {@code done}. */
  public static void make(
      Gatherer gatherer,
      List<Origin> left,
      List<Origin> right,
      Plan.Join.Builder plan,
      Runnable done) {
    Forecast forecast = new Forecast(gatherer, plan, done);
    left.forEach(origin -> gatherer.share(false, origin));
    right.forEach(origin -> gatherer.share(true, origin));
    left.stream()
        .flatMap(one -> right.stream().map(other -> List.of(one, other)))
        .limit(MAX_MEETINGS)
        .forEach(forecast.untried::add);
    plan.setUntriedMeetings((long) left.size() * right.size() - forecast.untried.size());
    gatherer.shipNothing();
    gatherer.listeners().add(forecast);
    gatherer.onChange();
  }

  @Override
  public void onChange() {
    while (!trying && !untried.isEmpty() && tryFirst(untried.getFirst())) {
      untried.removeFirst();
    }
    if (!trying && untried.isEmpty()) {
      done.run();
    }
  }

  /** Returns whether a pair of origins needs no more waiting for, bar its trial. */
  private boolean tryFirst(List<Origin> origins) {
    Share left = gatherer.share(false, origins.get(0));
    Share right = gatherer.share(true, origins.get(1));
    if (!left.isInReach() || !right.isInReach()) {
      add(left, right).setOutOfReach(true);
      return true;
    }
    boolean leftIsOpen = left.open();
    if (!right.open() || !leftIsOpen) {
      return false;
    }
    Area area = new Area(latest(left), latest(right));
    boolean leftIsSurveyed = left.survey(area.left()) == area.left().to();
    if (right.survey(area.right()) < area.right().to() || !leftIsSurveyed) {
      return false;
    }
    Plan.Join.Meeting.Builder entry =
        add(left, right)
            .setLeftReadings(left.rows(area.left()))
            .setRightReadings(right.rows(area.right()))
            .setLatestOnly(area.left().from() > 0 || area.right().from() > 0);
    boolean rightDrives = entry.getRightReadings() < entry.getLeftReadings();
    Round round = gatherer.meeting(left, right).round(area, rightDrives);
    if (round != null) {
      trying = true;
      round.trial(
          measured -> {
            trying = false;
            price(round, rightDrives, entry.setOutOfReach(!measured));
            gatherer.onChange();
          });
    }
    return true;
  }

  private Range latest(Share share) {
    long head = share.horizon();
    return new Range(Math.max(0, head - (long) STEPS * gatherer.limits.stepRows()), head);
  }

  private Plan.Join.Meeting.Builder add(Share left, Share right) {
    return plan.addMeetingsBuilder()
        .setLeft(left.origin().site().name())
        .setRight(right.origin().site().name());
  }

  private static void price(Round round, boolean rightDrives, Plan.Join.Meeting.Builder entry) {
    Links links = round.links(Route::links);
    Way chosen = round.choose();
    for (Method method : List.of(Method.TRADITIONAL, Method.PARENT, Method.DIRECT)) {
      Way way =
          method == chosen.method()
              ? chosen
              : round.costs().cheapest(method, round.isAmongBackbone());
      if (way.method() == method) {
        entry.putEstimatedBytes(method.label(), Math.round(way.bytes(links)));
      }
    }
    Costs.Pair matched = round.mayUseVectors() ? round.costs().matched() : new Costs.Pair(0, 0);
    entry
        .setBetweenEdges(!round.mayUseVectors())
        .setMethod(chosen.method().label())
        .setRightStarts(chosen.driverStarts() == rightDrives)
        .setLeftMatched(Math.round(rightDrives ? matched.partner() : matched.driver()))
        .setRightMatched(Math.round(rightDrives ? matched.driver() : matched.partner()));
  }

  @Override
  public void onFailure(String reason) {
    plan.setFailure(reason);
    done.run();
  }
}
