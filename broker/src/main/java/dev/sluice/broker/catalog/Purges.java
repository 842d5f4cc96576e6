package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Memos;
import dev.sluice.proto.wire.Purge;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Removes a dropped stream's readings: those that arrived before the DROP was given. So a site that
 * hears of it late, or joins the network later, keeps what it has taken since.
 */
final class Purges {
  private final Log log;
  private final Memos<Purge> unfinished;
  private final Function<String, Collection<Log.OriginState>> origins;
  private final SeenFields seen;
  private final List<Runnable> waiting = new ArrayList<>();
  private int running;

  Purges(
      Loop loop, Log log, Function<String, Collection<Log.OriginState>> origins, SeenFields seen) {
    this.log = log;
    this.unfinished = new Memos<>(log, "purge/", Purge.parser());
    this.origins = origins;
    this.seen = seen;
    unfinished
        .recall()
        .forEach((stream, purge) -> purge(stream, Moment.at(loop, purge.getDroppedNanos())));
  }

  void purge(String stream, Moment dropped) {
    if (origins.apply(stream).isEmpty()) {
      seen.clear(stream);
      return;
    }
    unfinished.put(stream, Purge.newBuilder().setDroppedNanos(dropped.wallNanos()).build());
    for (Log.OriginState origin : origins.apply(stream)) {
      running++;
      log.seekAge(origin.id(), dropped.ageNanos(), position -> finish(origin, position));
    }
  }

  private void finish(Log.OriginState origin, long position) {
    if (origins.apply(origin.stream()).stream()
        .allMatch(now -> now.id() != origin.id() || now.head() == position)) {
      seen.clear(origin.stream());
    }
    log.trim(origin.id(), position, Log.Cause.DROP);
    unfinished.remove(origin.stream());
    if (--running == 0) {
      List<Runnable> due = List.copyOf(waiting);
      waiting.clear();
      due.forEach(Runnable::run);
    }
  }

  /** Runs a task once no purge is under way. */
  void whenIdle(Runnable task) {
    if (running == 0) {
      task.run();
    } else {
      waiting.add(task);
    }
  }
}
