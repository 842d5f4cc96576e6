package dev.sluice.predicate.index;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The axes that a tile bounds.
 *
 * @param key the one on which it is a point, to be found by hashing, if any
 * @param dimensions the others, at most {@link Lanes#MAX_DIMENSIONS}
 */
record Shape(@Nullable Axis key, List<Axis> dimensions) {}
