package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.gather.Costs.Links;
import dev.sluice.broker.join.gather.Costs.Way;
import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.vector.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers for one left origin and one right. Each such meeting goes at its own pace, so a site that
 * is slow or out of reach holds up only the pairs that it is part of.
 */
public final class Meeting {
  /** Past this the oldest is forgotten, and costs its vectors again if it is needed. */
  private static final int MAX_GATHERED_AREAS = 16;

  /** How an area stands. */
  public enum State {
    /** Ask again after the next change. */
    WAITING,
    /** It has no pairs. */
    EMPTY,
    /** Each reading that pairs in it is here. */
    GATHERED
  }

  /** The stretches of an area within which time allows pairs. */
  private record Overlap(Stretch driver, Stretch partner) {}

  private final Gatherer gatherer;
  private final Share left;
  private final Share right;
  private final List<Area> gathered = new ArrayList<>();
  private final List<Area> underWay = new ArrayList<>();
  private final Selectivity leftDriven = new Selectivity();
  private final Selectivity rightDriven = new Selectivity();
  private double unmeasuredBytes;
  private boolean vectorsMeasure;
  private int directFailedAt = -1;

  Meeting(Gatherer gatherer, Share left, Share right) {
    this.gatherer = gatherer;
    this.left = left;
    this.right = right;
  }

  /** Returns the right share, or the left. */
  public Share side(boolean isRight) {
    return isRight ? right : left;
  }

  /** Works on a surveyed area, whose driving range is no more than a {@link Share#step}. */
  public State gather(Area area, boolean rightDrives) {
    if (overlap(area, rightDrives) == null) {
      remember(area);
      return State.EMPTY;
    }
    List<Area> rest = List.of(area);
    for (Area done : gathered) {
      rest = rest.stream().flatMap(part -> part.minus(done).stream()).toList();
    }
    for (Area part : rest) {
      Overlap overlap = overlap(part, rightDrives);
      if (overlap != null && overlap.driver.lacking() + overlap.partner.lacking() > 0) {
        if (underWay.stream().noneMatch(part::overlaps)) {
          start(part, overlap, rightDrives);
        }
        return State.WAITING;
      }
    }
    remember(area);
    return State.GATHERED;
  }

  private @Nullable Overlap overlap(Area area, boolean rightDrives) {
    Stretch driver = side(rightDrives).census.sum(area.side(rightDrives));
    Census partners = side(!rightDrives).census;
    Range near = partners.narrow(area.side(!rightDrives), s -> s.mayMeet(driver, gatherer.reach));
    return near == null ? null : new Overlap(driver, partners.sum(near));
  }

  /** Returns a round over an area, or null if it has no pairs or a site cannot be asked. */
  @Nullable Round round(Area area, boolean rightDrives) {
    Overlap overlap = overlap(area, rightDrives);
    return overlap == null ? null : round(overlap, rightDrives);
  }

  private @Nullable Round round(Overlap overlap, boolean rightDrives) {
    Share driver = side(rightDrives);
    Share partner = side(!rightDrives);
    Line driverLine = driver.line();
    Line partnerLine = partner.line();
    if (driverLine == null || partnerLine == null) {
      return null;
    }
    return new Round(
        gatherer,
        this,
        rightDrives ? rightDriven : leftDriven,
        new Round.End(driver, overlap.driver, driverLine, gatherer.origins(!rightDrives)),
        new Round.End(partner, overlap.partner, partnerLine, gatherer.origins(rightDrives)));
  }

  private void start(Area area, Overlap overlap, boolean rightDrives) {
    Round round = round(overlap, rightDrives);
    long keys = overlap.driver.keys();
    if (round == null || !gatherer.admit(keys)) {
      return;
    }
    underWay.add(area);
    Consumer<Boolean> done =
        isHere -> {
          underWay.remove(area);
          if (isHere) {
            remember(area);
          }
          gatherer.release(keys);
        };
    // Rounds with vectors measure selectivity as they go. Without them, now and then a trial must.
    double plainBytes = round.costs().traditional().bytes(new Links(1, 1, 1));
    if (gatherer.options.method() == Method.AUTO
        && !vectorsMeasure
        && unmeasuredBytes + plainBytes >= Round.BYTES_PER_TRIAL) {
      unmeasuredBytes = 0;
      round.trial(measured -> run(measured ? round : null, 0, done));
    } else {
      run(round, plainBytes, done);
    }
  }

  private void run(@Nullable Round round, double plainBytes, Consumer<Boolean> done) {
    if (round == null) {
      done.accept(false);
      return;
    }
    Way way = round.choose();
    vectorsMeasure = way.method() != Method.TRADITIONAL;
    unmeasuredBytes = vectorsMeasure ? 0 : unmeasuredBytes + plainBytes;
    gatherer.onRound(way.method(), (way.driverStarts() ? round.driver : round.partner).share());
    round.run(way, done);
  }

  private void remember(Area area) {
    Area grown = area;
    for (int i = gathered.size() - 1; i >= 0; i--) {
      if (grown.mergesWith(gathered.get(i))) {
        grown = grown.span(gathered.remove(i));
      }
    }
    gathered.add(grown);
    if (gathered.size() > MAX_GATHERED_AREAS) {
      gathered.remove(0);
    }
  }

  /** The two sites could not talk, so vectors go through this broker until the routes change. */
  void onDirectFailed() {
    directFailedAt = gatherer.routeChanges();
  }

  boolean mayGoDirect() {
    return directFailedAt != gatherer.routeChanges();
  }
}
