package dev.sluice.client.session;

import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.StreamCursor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cursor, as an earlier one and the origins that have had rows since. Each delivery carries its
 * cursor, and building that whole would cost every delivery a visit to every origin. Immutable.
 */
final class Trail implements Supplier<Cursor> {
  /** A delivery pays for the building of so many origins, on average. */
  private static final int ORIGINS_PER_STEP = 32;

  private record Step(String stream, OriginCursor origin, @Nullable Step earlier) {}

  private final Cursor start;
  private final @Nullable Step latest;
  private final int stepsLeft;

  Trail(Cursor start) {
    this(
        start,
        null,
        start.getStreamsList().stream()
                .mapToInt(stream -> Math.max(1, stream.getOriginsCount()))
                .sum()
            / ORIGINS_PER_STEP);
  }

  private Trail(Cursor start, @Nullable Step latest, int stepsLeft) {
    this.start = start;
    this.latest = latest;
    this.stepsLeft = stepsLeft;
  }

  /** Returns whether it is long enough to have paid for a new start. */
  boolean isSpent() {
    return stepsLeft == 0;
  }

  /** Returns this with one origin moved, of a stream that it names. */
  Trail then(String stream, OriginCursor origin) {
    return new Trail(start, new Step(stream, origin, latest), stepsLeft - 1);
  }

  @Override
  public Cursor get() {
    if (latest == null) {
      return start;
    }
    Map<String, Map<Long, OriginCursor>> moved = new HashMap<>();
    for (Step step = latest; step != null; step = step.earlier) {
      moved
          .computeIfAbsent(step.stream, stream -> new LinkedHashMap<>())
          .putIfAbsent(step.origin.getOrigin(), step.origin);
    }
    Cursor.Builder cursor = start.toBuilder();
    for (int i = 0; i < start.getStreamsCount(); i++) {
      StreamCursor stream = start.getStreams(i);
      Map<Long, OriginCursor> origins = moved.get(stream.getStream());
      if (origins != null) {
        stream.getOriginsList().forEach(origin -> origins.putIfAbsent(origin.getOrigin(), origin));
        cursor.setStreams(i, stream.toBuilder().clearOrigins().addAllOrigins(origins.values()));
      }
    }
    return cursor.build();
  }
}
