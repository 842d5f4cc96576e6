package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.vector.Range;
import java.util.List;
import java.util.stream.Stream;

/** Every pair of a left reading in one range with a right reading in another. */
public record Area(Range left, Range right) {
  /** Returns the area of a range that drives a round, on one side, and a range of the other. */
  public static Area of(boolean rightDrives, Range driver, Range partner) {
    return rightDrives ? new Area(partner, driver) : new Area(driver, partner);
  }

  /** Returns the right range, or the left. */
  public Range side(boolean isRight) {
    return isRight ? right : left;
  }

  boolean isEmpty() {
    return left.isEmpty() || right.isEmpty();
  }

  boolean overlaps(Area other) {
    return !within(other).isEmpty();
  }

  private Area within(Area other) {
    return new Area(left.within(other.left), right.within(other.right));
  }

  Area span(Area other) {
    return new Area(left.span(other.left), right.span(other.right));
  }

  /** Returns what lies outside another, as up to four areas. */
  List<Area> minus(Area other) {
    Area both = within(other);
    if (both.isEmpty()) {
      return List.of(this);
    }
    return Stream.of(
            new Area(new Range(left.from(), both.left.from()), right),
            new Area(new Range(both.left.to(), left.to()), right),
            new Area(both.left, new Range(right.from(), both.right.from())),
            new Area(both.left, new Range(both.right.to(), right.to())))
        .filter(part -> !part.isEmpty())
        .toList();
  }

  /** Returns whether the two together fill their span. */
  boolean mergesWith(Area other) {
    return span(other).minus(this).stream().allMatch(rest -> rest.minus(other).isEmpty());
  }
}
