package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Loop;
import dev.sluice.predicate.query.Durations;

/**
 * When a DROP was given. It is kept on the steady clock, crosses links as an age, and meets the
 * wall clock only on disk. If that clock has gone back, it counts as long ago: in doubt, readings
 * are kept.
 */
record Moment(Loop loop, long loopNanos) {
  static Moment ago(Loop loop, long ageNanos) {
    boolean known = ageNanos >= 0 && ageNanos < Durations.MAX_NANOS;
    return new Moment(loop, loop.nanos() - (known ? ageNanos : Durations.MAX_NANOS));
  }

  static Moment at(Loop loop, long wallNanos) {
    return ago(loop, loop.wallNanos() - wallNanos);
  }

  long ageNanos() {
    return loop.nanos() - loopNanos;
  }

  long wallNanos() {
    return loop.wallNanos() - ageNanos();
  }
}
