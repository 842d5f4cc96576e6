package dev.sluice.broker.join;

import dev.sluice.broker.join.pair.Spot;

/**
 * How far a subscriber has got with one left origin and one right.
 *
 * <p>It has had every pair of readings before two positions. One side at a time <i>drives</i>: its
 * position moves on, and each reading that it passes is paired with all the other side's readings
 * before that side's position. So a pair comes when the later of its two readings is passed, once,
 * whatever their order of arrival. Between two readings, the rows that were had are counted.
 */
final class Progress {
  private long left;
  private long right;
  private boolean rightDrives;

  /** Rows had beyond the two positions, all of driving readings before {@link #until}. */
  private long rowsHad;

  private long until;

  // Not stored: how far beyond the positions pairing has got, and the rows that it made on the way.
  private Spot spot = Spot.before(0);
  private long rowsMade;

  Progress(long left, long right) {
    this.left = left;
    this.right = right;
  }

  long position(boolean isRight) {
    return isRight ? right : left;
  }

  long furthest(boolean isRight) {
    return Math.max(position(isRight), isRight == rightDrives ? until : 0);
  }

  boolean rightDrives() {
    return rightDrives;
  }

  long rowsHad() {
    return rowsHad;
  }

  long until() {
    return until;
  }

  /** Returns whether the side that drives must go on doing so. */
  boolean isMidway() {
    return until > 0;
  }

  /** Returns where the next page starts. */
  Spot spot() {
    return spot.isInside() ? spot : Spot.before(position(rightDrives));
  }

  void resume(boolean savedRightDrives, long savedRowsHad, long savedUntil) {
    rightDrives = savedRightDrives;
    rowsHad = savedRowsHad;
    until = savedUntil;
  }

  /** Chooses the side that drives, unless one is midway. */
  void drive(boolean isRight) {
    rightDrives = isMidway() ? rightDrives : isRight;
  }

  /** A page that ends at a spot is about to be sent. Returns how many of its rows were had. */
  int beginPage(int rows, Spot end) {
    until = Math.max(until, end.isInside() ? end.driver() + 1 : end.driver());
    return (int) Math.min(rows, rowsHad - rowsMade);
  }

  /** That page has been sent. */
  void endPage(int rows, Spot end) {
    rowsMade += rows;
    rowsHad = Math.max(rowsHad, rowsMade);
    spot = end;
    if (!end.isInside()) {
      rowsHad -= rowsMade;
      rowsMade = 0;
    }
    moveTo(end.driver());
  }

  /** The driving side's readings before a position have no more pairs. */
  void moveTo(long position) {
    left = rightDrives ? left : position;
    right = rightDrives ? position : right;
    if (position >= until) {
      forgetCount();
    }
  }

  /** Moves both positions up to where the subscription starts, if they are before. */
  void raise(long leftStart, long rightStart) {
    left = Math.max(left, leftStart);
    right = Math.max(right, rightStart);
  }

  /** Moves both positions back to where the logs branched, if they are past. */
  void clamp(long leftBranch, long rightBranch) {
    if (furthest(false) > leftBranch || furthest(true) > rightBranch) {
      forgetCount();
    }
    left = Math.min(left, leftBranch);
    right = Math.min(right, rightBranch);
  }

  void forgetCount() {
    rowsHad = 0;
    rowsMade = 0;
    until = 0;
    spot = Spot.before(0);
  }
}
