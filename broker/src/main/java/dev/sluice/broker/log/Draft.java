package dev.sluice.broker.log;

import dev.sluice.broker.log.Store.Change;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One atomic write in the making: its changes, the changes that undo it, and what it commits. */
final class Draft {
  // Batches that are joined share the arrival of the last, so they must have come close together.
  private static final long MAX_JOINED_SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final List<Change> changes = new ArrayList<>();
  final List<Change> undo = new ArrayList<>();
  final List<Log.Commit> commits = new ArrayList<>();
  final Map<Long, Origin> origins = new LinkedHashMap<>();

  void moveSequence(long publisher, long from, long to) {
    changes.add(Layout.sequence(publisher, to));
    undo.add(Layout.sequence(publisher, from));
  }

  /** Adds batches, none of them empty, to the end of an origin. */
  void extend(Origin origin, boolean isNew, List<Append> appends) {
    Origin extended = origin;
    int next = 0;
    while (next < appends.size()) {
      Joiner joiner = new Joiner();
      long firstArrival = appends.get(next).arrivalNanos();
      while (next < appends.size()
          && appends.get(next).arrivalNanos() - firstArrival <= MAX_JOINED_SPAN_NANOS
          && joiner.offer(appends.get(next).batch())) {
        next++;
      }
      extended = addSegment(extended, joiner.join(), appends.get(next - 1).arrivalNanos());
    }
    if (isNew) {
      insert(Layout.origin(extended));
      insert(Layout.tip(extended));
    } else {
      changes.add(Layout.tip(extended));
      undo.add(Layout.tip(origin));
    }
    origins.put(extended.id(), extended);
  }

  /** Raises an origin's floor. */
  void trim(Origin origin, Origin trimmed) {
    if (!trimmed.equals(origin)) {
      changes.add(Layout.tip(trimmed));
      // Undone last to first, so that the origin ends as it was before the round.
      undo.add(0, Layout.tip(origin));
      origins.put(trimmed.id(), trimmed);
    }
  }

  private Origin addSegment(Origin origin, Batch readings, long arrivalNanos) {
    Origin.Tip tip = origin.tip();
    Column times = timesOf(readings, arrivalNanos);
    long maxTime = tip.maxTimeNanos();
    for (int row = 0; row < times.size(); row++) {
      maxTime = Math.max(maxTime, times.words()[row]);
    }
    Batch batch = readings.withTimes(times).withPositions(null);
    Segment segment = Segment.after(tip, batch, arrivalNanos, maxTime);
    insert(new Change(Layout.segmentKey(origin.id(), segment.end()), segment.value()));
    Origin extended = origin.at(segment.tip());
    commits.add(new Log.Commit(extended.state(), Segment.numbered(batch, tip.head())));
    return extended;
  }

  private void insert(Change change) {
    changes.add(change);
    undo.add(new Change(change.key(), null));
  }

  /** Returns each reading's own time, else its arrival. */
  private static Column timesOf(Batch batch, long arrivalNanos) {
    Column given = batch.meta(Meta.TIME);
    if (given != null && given.isAll(Kind.TIME)) {
      return given;
    }
    long[] times = new long[batch.size()];
    for (int row = 0; row < times.length; row++) {
      times[row] =
          given != null && given.kind(row) == Kind.TIME ? given.words()[row] : arrivalNanos;
    }
    return Column.of(times.length, Kind.TIME, times);
  }
}
