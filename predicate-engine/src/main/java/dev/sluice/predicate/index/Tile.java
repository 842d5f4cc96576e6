package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Term;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rectangle that is part of a subscription, on its way into the {@link TileStore}.
 *
 * @param key its point on the axis that is hashed, if any
 * @param spans its stretch of each dimension
 * @param rest what a reading inside must also satisfy, or null if being inside is enough
 */
record Tile(@Nullable Span key, List<Span> spans, @Nullable Term rest) {
  Shape shape() {
    Axis[] dimensions = new Axis[spans.size()];
    Arrays.setAll(dimensions, d -> spans.get(d).axis());
    return new Shape(key == null ? null : key.axis(), List.of(dimensions));
  }
}
