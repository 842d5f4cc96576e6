package dev.sluice.broker.join;

import dev.sluice.broker.join.gather.Area;
import dev.sluice.broker.join.gather.Meeting;
import dev.sluice.broker.join.vector.Range;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's rounds between one left origin and one right. It takes both sides' frontiers as
 * a goal, lets one side drive up to it and then the other, a step at a time, and takes the next.
 */
final class Couple {
  final Feed left;
  final Feed right;
  final Progress progress;
  private long leftGoal;
  private long rightGoal;
  private @Nullable Area step;

  /** The meeting that has the step's readings, once one does. */
  private @Nullable Meeting gatheredBy;

  /** Whether a page is being made. */
  boolean busy;

  Couple(Feed left, Feed right, Progress progress) {
    this.left = left;
    this.right = right;
    this.progress = progress;
    progress.raise(left.source().start(), right.source().start());
  }

  Feed side(boolean isRight) {
    return isRight ? right : left;
  }

  /** Returns the area whose next page can be made now, if there is one. */
  @Nullable Area nextGathered(Meeting meeting) {
    while (true) {
      if (step == null || progress.position(progress.rightDrives()) >= driving(step).to()) {
        step = nextStep();
        gatheredBy = null;
      }
      if (step == null || meeting.equals(gatheredBy)) {
        return step;
      } else if (left.frontier() < step.left().to() || right.frontier() < step.right().to()) {
        // The share is a new one, which has yet to be surveyed as far as the old.
        return null;
      }
      switch (meeting.gather(step, progress.rightDrives())) {
        case WAITING -> {
          return null;
        }
        case EMPTY -> progress.moveTo(driving(step).to());
        case GATHERED -> gatheredBy = meeting;
      }
    }
  }

  private Range driving(Area area) {
    return area.side(progress.rightDrives());
  }

  private @Nullable Area nextStep() {
    if (left.frontier() < progress.position(false) || right.frontier() < progress.position(true)) {
      return null;
    } else if (ahead(progress.rightDrives()).isEmpty()) {
      if (ahead(!progress.rightDrives()).isEmpty() || progress.isMidway()) {
        takeGoal();
      } else {
        progress.drive(!progress.rightDrives());
      }
    }
    boolean rightDrives = progress.rightDrives();
    Range ahead = ahead(rightDrives);
    if (ahead.isEmpty()) {
      return null;
    }
    Range behind = new Range(side(!rightDrives).source().start(), progress.position(!rightDrives));
    return Area.of(
        rightDrives, behind.isEmpty() ? ahead : side(rightDrives).share().step(ahead), behind);
  }

  /**
   * The side with more to do drives first, against only what the other had before. So at the start
   * it moves for nothing, and the smaller side is the one whose keys travel.
   */
  private void takeGoal() {
    boolean hasBegun =
        progress.position(false) > left.source().start()
            || progress.position(true) > right.source().start();
    if (hasBegun || (left.isLevel() && right.isLevel())) {
      leftGoal = left.frontier();
      rightGoal = right.frontier();
      progress.drive(
          ahead(false).isEmpty()
              || (!ahead(true).isEmpty()
                  && right.share().rows(ahead(true)) > left.share().rows(ahead(false))));
    }
  }

  private Range ahead(boolean isRight) {
    long goal = Math.min(isRight ? rightGoal : leftGoal, side(isRight).frontier());
    return new Range(progress.position(isRight), goal);
  }

  /** Returns whether a one-time query has had all the pairs of these two. */
  boolean isDone() {
    return !busy && isDone(false) && isDone(true);
  }

  private boolean isDone(boolean isRight) {
    return progress.position(isRight) >= side(isRight).source().end();
  }
}
