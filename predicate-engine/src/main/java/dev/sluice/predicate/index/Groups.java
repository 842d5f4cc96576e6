package dev.sluice.predicate.index;

import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import org.jspecify.annotations.Nullable;

/** The numbered groups of an index, one for each shape that it has tiles of. */
final class Groups {
  private final Coordinates coordinates;
  private final Object2IntOpenHashMap<Shape> numberByShape = new Object2IntOpenHashMap<>(1);
  private final Slots<Group> byNumber = new Slots<>();

  Groups(Coordinates coordinates) {
    this.coordinates = coordinates;
  }

  /** Returns the number of a shape's group, making the group if there is none. */
  int open(Shape shape) {
    return numberByShape.computeIfAbsent(
        shape, unused -> byNumber.add(new Group(shape, coordinates)));
  }

  /** Closes a group, unless it still has tiles or is closed already. */
  void closeIfEmpty(Group group) {
    if (group.size() == 0 && numberByShape.containsKey(group.shape())) {
      byNumber.remove(numberByShape.removeInt(group.shape()));
      group.close(coordinates);
    }
  }

  Group get(int number) {
    return byNumber.get(number);
  }

  /** Returns the group with a number below {@link #limit}, or null if none has it. */
  @Nullable Group find(int number) {
    return byNumber.find(number);
  }

  int limit() {
    return byNumber.limit();
  }
}
