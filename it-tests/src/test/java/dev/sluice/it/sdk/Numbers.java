package dev.sluice.it.sdk;

import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A callback that keeps each reading's field "n". */
final class Numbers implements Consumer<Reading> {
  private final List<Long> seen = new ArrayList<>();

  @Override
  public synchronized void accept(Reading reading) {
    seen.add(reading.getLong("n"));
  }

  synchronized int count() {
    return seen.size();
  }

  synchronized List<Long> all() {
    return List.copyOf(seen);
  }

  /** Waits until there are at least so many, and returns all that there are. */
  List<Long> await(int count) {
    Sites.until(() -> count() >= count);
    return all();
  }
}
