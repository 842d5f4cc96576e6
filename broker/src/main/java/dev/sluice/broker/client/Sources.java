package dev.sluice.broker.client;

import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Origin;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.StreamCursor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** An operator's sources in one stream, and that stream's part of its cursor. */
final class Sources implements Extent.Reading {
  final Extent extent;

  private final StreamCursor.Builder head;
  private final Map<Long, OriginCursor> cursors = new TreeMap<>();
  private final Map<Long, Source> placed = new TreeMap<>();
  private boolean changed;
  private boolean branched;

  Sources(Subscription subscription, Member member, StreamCursor cursor, boolean fresh) {
    this.extent = new Extent(subscription, member, cursor, fresh, Whereabouts.ANYWHERE);
    this.head = cursor.toBuilder().clearOrigins();
    cursor.getOriginsList().forEach(each -> cursors.put(each.getOrigin(), each));
  }

  List<Source> list() {
    return List.copyOf(placed.values());
  }

  /** Places what it can, and returns whether the cursor has changed since the last call. */
  boolean review() {
    List<Long> located = extent.review(this);
    head.addAllLocatedBrokers(located);
    boolean news = changed || !located.isEmpty();
    changed = false;
    return news;
  }

  /** Returns whether, since the last call, a source has been placed behind its checkpoint. */
  boolean takeBranched() {
    boolean taken = branched;
    branched = false;
    return taken;
  }

  @Override
  public boolean hasBegun(Origin origin) {
    return placed.containsKey(origin.id());
  }

  @Override
  public void begin(Origin origin, long from, long end) {
    OriginCursor saved = cursors.get(origin.id());
    branched |= saved != null && from < saved.getPosition();
    put(new Source(origin, saved == null ? from : Math.min(from, saved.getStart()), from, end));
  }

  @Override
  public void bound(Origin origin, long end) {
    placed.computeIfPresent(
        origin.id(), (id, old) -> new Source(old.origin(), old.start(), old.position(), end));
  }

  /** Takes a checkpoint's positions, and returns whether any has moved. */
  boolean moveTo(Map<Long, Long> positions) {
    boolean moved = false;
    for (Map.Entry<Long, Long> entry : positions.entrySet()) {
      Source old = placed.get(entry.getKey());
      if (old != null && old.position() != entry.getValue()) {
        put(new Source(old.origin(), old.start(), entry.getValue(), old.end()));
        moved = true;
      }
    }
    return moved;
  }

  /**
   * Takes a new epoch, or none if the log is gone. Returns false if it lacks what has been seen.
   */
  boolean follow(Origin origin, ToLongFunction<Origin> furthest) {
    Source old = placed.get(origin.id());
    if (old == null) {
      return true;
    }
    Lineage lineage = old.origin().lineage();
    long agreed = origin.lineage().agreesUpTo(lineage);
    long seen = Math.max(old.position(), furthest.applyAsLong(old.origin()));
    if (!origin.lineage().equals(Lineage.NONE)
        && seen <= agreed
        && (old.end() <= agreed || old.end() == Long.MAX_VALUE)) {
      put(new Source(origin, old.start(), old.position(), old.end()));
      return true;
    }
    placed.remove(origin.id());
    extent.onDiverged(origin, lineage, old.position());
    return false;
  }

  private void put(Source source) {
    long id = source.origin().id();
    placed.put(id, source);
    cursors.put(
        id,
        OriginCursor.newBuilder()
            .setOrigin(id)
            .addAllEpochs(source.origin().lineage().epochs())
            .setStart(source.start())
            .setPosition(source.position())
            .build());
    changed = true;
  }

  /** Returns the stream's cursor, which from now on counts as sent. */
  StreamCursor takeCursor() {
    changed = false;
    return head.clone().addAllOrigins(cursors.values()).build();
  }
}
