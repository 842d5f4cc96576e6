package dev.sluice.predicate.index;

import org.jspecify.annotations.Nullable;

/** The axes that an index's groups use, each with its place in a reading's array of coordinates. */
final class Coordinates {
  /** The place that belongs to no axis, and always holds 0. */
  static final int ZERO = 0;

  private final Numbering<Axis> axes = new Numbering<>();
  private final TextCodes texts = new TextCodes();
  private long version;

  /** Returns the axis's place, which stands until each such call has had its release. */
  int acquire(Axis axis) {
    version++;
    return axes.acquire(axis) + 1;
  }

  void release(int place) {
    version++;
    axes.release(place - 1);
  }

  /** Returns the number of places. */
  int width() {
    return axes.limit() + 1;
  }

  /** Returns the axis at a place above {@link #ZERO}, or null if that is vacant. */
  @Nullable Axis axis(int place) {
    return axes.find(place - 1);
  }

  TextCodes texts() {
    return texts;
  }

  /** Returns a number that changes whenever the axes may have. */
  long version() {
    return version;
  }
}
