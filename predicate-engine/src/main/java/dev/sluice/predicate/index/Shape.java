package dev.sluice.predicate.index;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The axes that a tile bounds.
 *
 * @param key the one on which it is a point, to be found by hashing, if any
 * @param dimensions the others, at most {@link Lanes#MAX_DIMENSIONS}
 */
record Shape(@Nullable Axis key, List<Axis> dimensions) {
  // Written out, as those of Axis are.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape shape
        && Objects.equals(key, shape.key)
        && dimensions.equals(shape.dimensions);
  }

  @Override
  public int hashCode() {
    return 31 * Objects.hashCode(key) + dimensions.hashCode();
  }
}
