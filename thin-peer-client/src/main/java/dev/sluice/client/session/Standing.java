package dev.sluice.client.session;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Supplier;

/**
 * One moving part of a cursor.
 *
 * <p>What has been <em>dealt with</em> is what has been <em>received</em>, unless events wait for
 * the handler: each puts a hold here, and the oldest hold is the answer. A subscription that a
 * delivery does not match thus moves on at no cost.
 */
abstract class Standing<T> {
  private final ArrayDeque<Supplier<T>> holds = new ArrayDeque<>(1);

  abstract T received();

  final T dealt() {
    return holds.isEmpty() ? received() : holds.getFirst().get();
  }

  /** Returns what {@link #dealt} will be once the oldest hold has gone. */
  final T dealtNext() {
    Iterator<Supplier<T>> later = holds.iterator();
    later.next();
    return later.hasNext() ? later.next().get() : received();
  }

  final void hold(Supplier<T> value) {
    holds.add(value);
  }

  /** Holds at what has been received so far. */
  final void holdHere() {
    T here = received();
    hold(() -> here);
  }

  final void releaseOldestHold() {
    holds.removeFirst();
  }
}
