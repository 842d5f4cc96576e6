package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.readings.Provenance;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One origin at one broker: what is known of its log, and the turns in which its readers take
 * slices. Its {@link Seating} decides which feed serves a reader, and the reader's {@link Seat}
 * what it does at a turn.
 */
public final class Relay {
  private final Sharing sharing;
  private final Context context;
  private final Chore turn;
  private final Seating seating;
  private @Nullable Turn unfinished;
  private Origin origin;
  private Provenance provenance;
  private long head;
  private long storedBytesPerThousand;

  Relay(Sharing sharing, Origin origin) {
    this.sharing = sharing;
    this.context = sharing.context();
    this.turn = new Chore(context.loop(), this::turn);
    this.seating = new Seating(this, sharing);
    this.origin = origin;
    this.provenance = new OriginProvenance(origin);
  }

  public Origin origin() {
    return origin;
  }

  /** Returns the furthest position that the origin is known to have reached. */
  public long head() {
    return head;
  }

  /** Returns whether a position is close enough to the head to count as live. */
  public boolean isNearHead(long position) {
    return head - position <= context.limits().nearReadings();
  }

  /** Returns the position of the live feed, if there is one and it covers the demands. */
  public OptionalLong livePosition(List<Demand> demands) {
    return seating.liveFeed() instanceof LinkFeed feed && feed.covers(demands)
        ? OptionalLong.of(feed.position())
        : OptionalLong.empty();
  }

  /** Starts to serve a reader. */
  public void add(Reader reader) {
    seating.add(reader);
  }

  /** Stops serving a reader. If it {@code mayReturn}, its flow stays wide for a moment. */
  public void remove(Reader reader, boolean mayReturn) {
    seating.remove(reader, mayReturn);
  }

  /** Gives a reader an end. */
  public void bound(Reader reader, long end) {
    seating.unseat(reader, false);
    reader.setEnd(end);
  }

  /** A reader has a new revision, which wants these demands too. */
  public void widen(Reader reader, List<Demand> added) {
    Seat seat = reader.seat();
    if (seat != null) {
      seat.feed.serve(seat, added);
      wake();
    }
  }

  /** A reader wants these demands no longer. */
  public void narrow(Reader reader, List<Demand> dropped, boolean mayReturn) {
    Seat seat = reader.seat();
    if (seat != null) {
      seat.feed.onDeparture(dropped, mayReturn);
    }
  }

  /**
   * Removes {@code other}, whose demands {@code reader} is about to take over, if the two are level
   * at one feed. Returns whether they were.
   */
  public boolean absorb(Reader reader, Reader other) {
    return seating.absorb(reader, other);
  }

  void wake() {
    turn.soon();
  }

  // One slice for each reader, and then other origins have their turn.
  private void turn() {
    boolean resumed = unfinished != null;
    Turn current = unfinished != null ? unfinished : new Turn(seating, context.random());
    unfinished = null;
    if (!current.proceed()) {
      unfinished = current;
    }
    if (resumed || unfinished != null) {
      // Whatever woke it meanwhile still needs a whole turn.
      wake();
    }
  }

  /** Takes news from this broker's own log. */
  void onStored(Log.OriginState state) {
    head = state.head();
    storedBytesPerThousand = state.storedBytes() * 1000 / Math.max(1, head);
  }

  void onCommit(Log.Commit commit) {
    onStored(commit.origin());
    HeadFeed feed = seating.headFeed();
    if (feed != null) {
      feed.onCommit(commit.batch().withProvenance(provenance), head);
    }
  }

  /** Takes news from upstream. */
  void onHeard(long heardHead) {
    head = Math.max(head, heardHead);
  }

  /** The origin has a new epoch. If its log has branched, all that lies past the branch is void. */
  void onOriginChanged(Origin changed) {
    long agreed = changed.lineage().agreesUpTo(origin.lineage());
    origin = changed;
    provenance = new OriginProvenance(changed);
    head = Math.min(head, agreed);
    for (Feed feed : seating.feeds()) {
      if (reachesPast(agreed, feed.position(), feed.end)) {
        seating.disband(feed);
      }
    }
    for (Reader reader : seating.readers()) {
      if (reachesPast(agreed, reader.position(), reader.end())) {
        remove(reader, false);
        reader.onDiverged();
      } else {
        reader.onNewEpoch();
      }
    }
  }

  /** The origin is no more, so all of it is void. */
  void onOriginLost() {
    seating.feeds().forEach(seating::disband);
    for (Reader reader : seating.readers()) {
      remove(reader, false);
      reader.onDiverged();
    }
  }

  private static boolean reachesPast(long limit, long position, long end) {
    return position > limit || (end != Reader.ENDLESS && end > limit);
  }

  /** Returns whether this broker stores the origin. */
  public boolean isLocal() {
    return origin.site() == sharing.topology().self();
  }

  Seating seating() {
    return seating;
  }

  /** Returns what a thousand of its readings take in its log, as far as this broker knows. */
  long storedBytesPerThousand() {
    return storedBytesPerThousand;
  }

  /** Takes upstream's word for what a thousand of its readings take in its log. */
  public void setStoredBytesPerThousand(long bytes) {
    storedBytesPerThousand = bytes;
  }

  /** Returns what gives its readings their {@code @origin} and {@code @id}. */
  public Provenance provenance() {
    return provenance;
  }

  Context context() {
    return context;
  }

  Shelf shelf() {
    return sharing.shelf();
  }
}
