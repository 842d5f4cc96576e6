package dev.sluice.broker.log;

import dev.sluice.broker.log.Store.Change;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** All that one sync is to make durable, and those who wait to hear of it. */
final class Round {
  /** Raises an origin's floor to a position. */
  record Trim(long origin, long before, Log.Cause cause) {}

  final List<Append> appends = new ArrayList<>();
  final Map<String, Change> memos = new LinkedHashMap<>();
  final List<Trim> trims = new ArrayList<>();
  final List<Consumer<Boolean>> waiters = new ArrayList<>();
  final List<Lapses.Lapse> lapses = new ArrayList<>();
  long lapsesAddedNanos;

  /** By publisher, the last sequence number that it says is stored. */
  final Map<Long, Long> vouched = new LinkedHashMap<>();
}
