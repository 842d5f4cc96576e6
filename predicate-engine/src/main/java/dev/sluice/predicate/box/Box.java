package dev.sluice.predicate.box;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The readings whose fields each lie in a {@link Side}. A field that the box does not name may be
 * anything, or absent. No side is empty and none is {@link Side#ALL}.
 *
 * <p>Each path is a dimension of its own, even if it can name the same value as another ({@code
 * temp} and {@code Temp}) or a part of it ({@code a} and {@code a.b}). That only adds points which
 * no reading reaches, so what holds of the geometry holds of the readings.
 */
public final class Box {
  /** The box of every reading. */
  public static final Box ALL = new Box(new Path[0], new Side[0]);

  /** Telling paths apart takes a hash, where ordering them takes their text. */
  private static final int MAX_SCANNED_PATHS = 32;

  private final Path[] paths;
  private final Side[] sides;

  private Box(Path[] paths, Side[] sides) {
    this.paths = paths;
    this.sides = sides;
  }

  /** Returns the box that bounds one field, by a side that is not empty. */
  public static Box of(Path path, Side side) {
    return side.isEmpty() || side.equals(Side.ALL)
        ? ALL.with(path, side)
        : new Box(new Path[] {path}, new Side[] {side});
  }

  /** Returns this box with one field's side replaced by another, which is not empty. */
  public Box with(Path path, Side side) {
    if (side.isEmpty()) {
      throw new IllegalArgumentException("a box cannot have an empty side for " + path.sql());
    }
    int found = Arrays.binarySearch(paths, path);
    int before = found >= 0 ? found : -found - 1;
    int after = paths.length - before - (found >= 0 ? 1 : 0);
    boolean bounds = !side.equals(Side.ALL);
    int size = before + (bounds ? 1 : 0) + after;
    Box box = new Box(new Path[size], new Side[size]);
    System.arraycopy(paths, 0, box.paths, 0, before);
    System.arraycopy(sides, 0, box.sides, 0, before);
    System.arraycopy(paths, paths.length - after, box.paths, size - after, after);
    System.arraycopy(sides, sides.length - after, box.sides, size - after, after);
    if (bounds) {
      box.paths[before] = path;
      box.sides[before] = side;
    }
    return box;
  }

  /** Returns the number of fields that the box bounds. */
  public int size() {
    return paths.length;
  }

  /** Returns the field at an index below {@link #size}. Fields are in their natural order. */
  public Path path(int index) {
    return paths[index];
  }

  /** Returns the fields that the box bounds, in order. */
  public List<Path> paths() {
    return List.of(paths);
  }

  /** Returns the side at an index below {@link #size}. */
  public Side side(int index) {
    return sides[index];
  }

  /** Returns a field's side, which is {@link Side#ALL} if the box does not bound it. */
  public Side side(Path path) {
    int index = indexOf(path);
    return index < 0 ? Side.ALL : sides[index];
  }

  /** Returns a field's index, or a negative number if the box does not bound it. */
  public int indexOf(Path path) {
    if (paths.length > MAX_SCANNED_PATHS) {
      return Arrays.binarySearch(paths, path);
    }
    for (int i = 0; i < paths.length; i++) {
      if (paths[i].equals(path)) {
        return i;
      }
    }
    return -1;
  }

  /** Returns whether all of another box lies in this one. */
  public boolean contains(Box other) {
    for (int i = 0; i < paths.length; i++) {
      if (!sides[i].containsAll(other.side(paths[i]))) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether this box holds the lowest corner of another, as seen from inside that. */
  public boolean containsCornerOf(Box other) {
    for (int i = 0; i < paths.length; i++) {
      if (!sides[i].containsJustAbove(other.side(paths[i]).low())) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether the boxes share a point. */
  public boolean overlaps(Box other) {
    for (int i = 0; i < paths.length; i++) {
      if (!sides[i].overlaps(other.side(paths[i]))) {
        return false;
      }
    }
    return true;
  }

  /** Returns what the boxes share, or null if that is nothing. */
  public @Nullable Box intersect(Box other) {
    Box result = size() >= other.size() ? this : other;
    Box smaller = size() >= other.size() ? other : this;
    for (int i = 0; i < smaller.size(); i++) {
      int index = result.indexOf(smaller.paths[i]);
      Side side = index < 0 ? smaller.sides[i] : smaller.sides[i].intersect(result.sides[index]);
      if (side.isEmpty()) {
        return null;
      }
      result = result.with(smaller.paths[i], side);
    }
    return result;
  }

  /**
   * Returns the rest of this box once another is cut out, as boxes that do not overlap: at most one
   * for each field that the other bounds.
   */
  public List<Box> minus(Box other) {
    if (!overlaps(other)) {
      return List.of(this);
    }
    List<Box> pieces = new ArrayList<>(other.size());
    Box inside = this;
    for (int i = 0; i < other.size(); i++) {
      Path path = other.paths[i];
      Side side = side(path);
      if (!other.sides[i].containsAll(side)) {
        pieces.add(inside.with(path, side.minus(other.sides[i])));
        inside = inside.with(path, side.intersect(other.sides[i]));
      }
    }
    return pieces;
  }

  /** Returns a box that holds both, with the {@link Side#span} of each field that both bound. */
  public Box span(Box other) {
    return join(other, Side::span);
  }

  private Box join(Box other, BinaryOperator<Side> joiner) {
    Path[] shared = new Path[paths.length];
    Side[] joined = new Side[paths.length];
    int count = 0;
    for (int i = 0; i < paths.length; i++) {
      int index = other.indexOf(paths[i]);
      if (index >= 0) {
        shared[count] = paths[i];
        joined[count] = joiner.apply(sides[i], other.sides[index]);
        count += joined[count].equals(Side.ALL) ? 0 : 1;
      }
    }
    return new Box(Arrays.copyOf(shared, count), Arrays.copyOf(joined, count));
  }

  /** Returns the least box that holds all of some boxes, of which there is at least one. */
  static Box around(List<Box> boxes) {
    if (boxes.size() == 1) {
      return boxes.get(0);
    }
    // By halves, so that no long side is copied once for each box.
    int half = boxes.size() / 2;
    return around(boxes.subList(0, half))
        .join(around(boxes.subList(half, boxes.size())), Side::union);
  }

  /** Returns a condition that is true of just the readings in the box. */
  public Expr condition() {
    List<Expr> conditions = new ArrayList<>(paths.length);
    for (int i = 0; i < paths.length; i++) {
      conditions.add(sides[i].condition(paths[i]));
    }
    return Expr.and(conditions);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Box box
        && Arrays.equals(paths, box.paths)
        && Arrays.equals(sides, box.sides);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(paths) + Arrays.hashCode(sides);
  }

  @Override
  public String toString() {
    return condition().sql();
  }
}
