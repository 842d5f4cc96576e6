package dev.sluice.broker.upkeep;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.log.Log;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Removes readings that have outlived their stream's retention, at most a 64th of it late. */
final class Expiry {
  private static final int CHECKS_PER_RETENTION = 64;
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(250);
  private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);

  private final Context context;
  private final Log log;
  private final Space space;
  private final Map<String, Watch> watches = new HashMap<>();

  Expiry(Context context, Log log, Space space) {
    this.context = context;
    this.log = log;
    this.space = space;
  }

  /** Sets a stream's retention; with none, nothing of it expires. */
  void retain(String stream, @Nullable Duration retention) {
    watches.remove(stream);
    if (retention != null) {
      Watch watch = new Watch(stream, retention);
      watches.put(stream, watch);
      context.loop().execute(watch::check);
    }
  }

  private final class Watch {
    private final String stream;
    private final Duration retention;
    private final Duration interval;

    Watch(String stream, Duration retention) {
      this.stream = stream;
      this.retention = retention;
      Duration share = retention.dividedBy(CHECKS_PER_RETENTION);
      Duration atLeast = share.compareTo(SHORTEST_INTERVAL) > 0 ? share : SHORTEST_INTERVAL;
      this.interval = atLeast.compareTo(LONGEST_INTERVAL) < 0 ? atLeast : LONGEST_INTERVAL;
    }

    private boolean isCurrent() {
      return watches.get(stream) == this;
    }

    void check() {
      Long origin = space.originOf(stream);
      if (isCurrent() && origin != null && log.keptBytes(origin) > 0) {
        log.seekAge(origin, retention.toNanos(), position -> expire(origin, position));
      } else if (isCurrent()) {
        context.loop().schedule(interval, this::check);
      }
    }

    private void expire(long origin, long position) {
      if (isCurrent()) {
        space.trim(origin, stream, position, Log.Cause.RETENTION, Event.Kind.RANGE_EXPIRED);
        context.loop().schedule(interval, this::check);
      }
    }
  }
}
