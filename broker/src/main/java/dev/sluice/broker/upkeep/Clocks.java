package dev.sluice.broker.upkeep;

import dev.sluice.broker.edge.Build;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.log.ArrivalClock;
import dev.sluice.proto.wire.Hello;
import dev.sluice.readings.Values;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * Reports a system clock that is behind the last stored arrival or this build. Until it is set,
 * arrivals run on from there, or from the time of a neighbour whose clock is sound.
 */
public final class Clocks {
  private static final Duration CHECK_INTERVAL = Duration.ofMinutes(1);

  private final Context context;
  private final ArrivalClock arrivals;
  private boolean wasBehind;

  /** Starts to watch. Make it before anything is stored. */
  public Clocks(Context context, ArrivalClock arrivals) {
    this.context = context;
    this.arrivals = arrivals;
    arrivals.raiseTo(Build.TIME_NANOS);
    context.setFallbackClock(arrivals::nowNanos);
    check();
  }

  /** Offers the time to a neighbour, if it can be trusted. */
  public Hello.Builder tell(Hello.Builder hello) {
    return arrivals.isBehind() ? hello : hello.setWallNanos(context.loop().wallNanos());
  }

  /** Takes a neighbour's time, if this broker's own cannot be trusted. */
  public void hear(Hello hello) {
    if (arrivals.isBehind()) {
      arrivals.raiseTo(hello.getWallNanos());
    }
  }

  private void check() {
    if (arrivals.isBehind() != wasBehind) {
      wasBehind = !wasBehind;
      String shown = text(context.loop().wallNanos());
      context.report(
          wasBehind
              ? new Event(
                  Event.Kind.CLOCK_WARNING,
                  "clock",
                  "The clock shows %s, which is past; arrivals run on from %s"
                      .formatted(shown, text(arrivals.nowNanos())))
              : new Event(Event.Kind.CLOCK_CORRECTED, "clock", "The clock is set, to " + shown));
    }
    context.loop().schedule(CHECK_INTERVAL, this::check);
  }

  private static String text(long nanos) {
    return Values.instant(nanos).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
