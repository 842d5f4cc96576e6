package dev.sluice.client.session;

import static java.util.Objects.requireNonNull;

import dev.sluice.proto.wire.Accepted;
import dev.sluice.proto.wire.Delivery;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Finished;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.InForce;
import dev.sluice.proto.wire.Lane;
import dev.sluice.proto.wire.Located;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.Rejected;
import dev.sluice.proto.wire.Results;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.proto.wire.Unsubscribe;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A session's subscriptions.
 *
 * <ul>
 *   <li>Unsent, with no number: it is sent once there is a connection and its waiting events are
 *       spent, so that reconnects cannot pile up windows of rows behind a stalled handler.
 *   <li>Sent: the broker's messages move its cursor and become events. A disconnect makes it
 *       unsent.
 *   <li>Ended by the broker, or cancelled: it is known here no more, and late messages are dropped.
 * </ul>
 *
 * <p>A delivery costs in proportion to its matches, however many subscriptions follow its lane.
 */
final class Subscribers {
  /** Small enough that neither end must count the fields of a frame before it reads them. */
  private static final int SUBSCRIBE_CHUNK_CHARS = 1 << 15;

  private final Line line;
  private final Inboxes inboxes;
  private final Lanes lanes = new Lanes();
  private final Set<Subscriber> open = new LinkedHashSet<>();
  private final Map<Integer, Subscriber> byQuery = new HashMap<>();
  private int nextNumber = 1;

  Subscribers(Line line, Inboxes inboxes) {
    this.line = line;
    this.inboxes = inboxes;
  }

  Subscriber open(Subscribe request) {
    Subscriber subscriber =
        new Subscriber(request, request.getOwnWindow() ? new Inboxes.Inbox() : inboxes.shared());
    open.add(subscriber);
    sendIfDue(subscriber);
    return subscriber;
  }

  void cancel(Subscriber subscriber) {
    if (subscriber.number != 0) {
      Unsubscribe.Builder end = Unsubscribe.newBuilder().setSubscription(subscriber.number);
      line.send(Frame.newBuilder().setUnsubscribe(end));
    }
    forget(subscriber);
    subscriber.cancelled = true;
    subscriber.inForce.complete(Optional.empty());
    inboxes.giveTurn(subscriber.inbox());
    if (!inboxes.hasOut(subscriber)) {
      subscriber.freeze();
    }
  }

  void released(Event event, boolean spent) {
    if (spent) {
      event.releaseHolds();
    }
    if (event.subscriber().cancelled) {
      event.subscriber().freeze();
    } else {
      sendIfDue(event.subscriber());
    }
  }

  void connected() {
    nextNumber = 1;
    open.forEach(this::sendIfDue);
  }

  void disconnected() {
    open.forEach(this::detach);
  }

  void failAll(Failure failure) {
    List.copyOf(open).forEach(subscriber -> fail(subscriber, failure));
  }

  void onAccepted(Accepted accepted) {
    with(
        accepted.getSubscription(),
        subscriber -> {
          List<Integer> indexes = accepted.getShapeOfQueryList();
          if (indexes.size() != subscriber.request.getQueriesCount()
              || indexes.stream().anyMatch(i -> i < 0 || i >= accepted.getShapesCount())) {
            throw new ProtocolFault("an acceptance without a shape for each query");
          }
          subscriber.shapes = indexes.stream().map(accepted::getShapes).toList();
          subscriber.distinctShapes = accepted.getShapesList();
          subscriber.progress.replace(accepted.getCursor());
          inboxes.add(new Event.Moved(subscriber));
        });
  }

  void onRejected(Rejected rejected) {
    with(rejected.getSubscription(), subscriber -> fail(subscriber, rejected.getFailure()));
  }

  void onLane(Lane lane) {
    Lanes.Track track = lanes.enter(lane);
    for (int number : lane.getSubscriptionsList()) {
      with(number, subscriber -> subscriber.progress.follow(track, lanes));
    }
    lanes.leave(track);
  }

  void onLocated(Located located) {
    with(
        located.getSubscription(),
        subscriber -> subscriber.progress.locate(located.getStream(), located.getBrokersList()));
  }

  void onInForce(InForce inForce) {
    with(
        inForce.getSubscription(),
        subscriber -> {
          subscriber.inForce.complete(Optional.empty());
          inboxes.add(new Event.Moved(subscriber));
        });
  }

  void onNotice(Notice notice) {
    with(
        notice.getSubscription(), subscriber -> inboxes.add(new Event.Noticed(subscriber, notice)));
  }

  void onFinished(Finished finished) {
    with(
        finished.getSubscription(),
        subscriber -> {
          forget(subscriber);
          subscriber.inForce.complete(Optional.empty());
          inboxes.add(new Event.Ended(subscriber, Optional.empty()));
        });
  }

  void onDelivery(Delivery delivery, List<Batch> batches) {
    Lanes.Track track = lanes.get(delivery.getLane());
    if (track != null && (batches.isEmpty() || batches.get(0).size() == 0)) {
      track.moveTo(delivery.getPosition());
    } else if (track != null) {
      deliver(delivery, track, new Views(batches, true));
    }
    if (delivery.hasCredit()) {
      owe(delivery.getCredit());
    }
  }

  void onResults(Results results, List<Batch> batches) {
    with(
        results.getQuery(),
        subscriber -> {
          int query = results.getQuery() - subscriber.number;
          Checkpoint checkpoint = subscriber.progress.checkpoint(query);
          if (checkpoint == null || subscriber.shapes.isEmpty()) {
            throw new ProtocolFault("results for a query that has no operator");
          } else if (results.hasCursor()) {
            checkpoint.moveTo(results.getCursor());
          } else if (!batches.isEmpty() && batches.get(0).size() > 0) {
            inboxes.add(new Event.Rows(subscriber, checkpoint, new Views(batches, false), query));
          }
        });
    if (results.hasCredit()) {
      owe(results.getCredit());
    }
  }

  private void owe(int window) {
    if (window == 0) {
      inboxes.owe(inboxes.shared(), window);
    } else {
      with(window, owner -> inboxes.owe(owner.inbox(), window));
    }
  }

  /** Checks the whole delivery before any cursor moves, so that a faulty one changes nothing. */
  private void deliver(Delivery delivery, Lanes.Track track, Views views) {
    List<Subscriber> matched = new ArrayList<>();
    try {
      sort(delivery, views.size(), matched);
      for (Subscriber subscriber : matched) {
        if (subscriber.shapes.isEmpty() || subscriber.progress.on(track) == null) {
          throw new ProtocolFault("rows on a lane that their subscription does not follow");
        }
      }
      track.moveTo(delivery.getPosition());
      for (Subscriber subscriber : matched) {
        Place place = requireNonNull(subscriber.progress.on(track));
        inboxes.add(new Event.Rows(subscriber, place, views, requireNonNull(subscriber.picks)));
      }
    } finally {
      matched.forEach(subscriber -> subscriber.picks = null);
    }
  }

  /** Gives each subscription that the delivery matches its picks, and lists it. */
  private void sort(Delivery delivery, int rows, List<Subscriber> matched) {
    int only = delivery.getOnlyMatch();
    if (only != 0) {
      with(
          only,
          subscriber -> {
            subscriber.picks = Picks.all(rows, only - subscriber.number);
            matched.add(subscriber);
          });
      return;
    }
    boolean counted = delivery.getMatchCountsCount() > 0;
    if (counted && delivery.getMatchCountsCount() != rows) {
      throw new ProtocolFault("a delivery without a count of matches for each row");
    }
    Subscriber subscriber = null;
    int next = 0;
    for (int row = 0; row < rows; row++) {
      int count = counted ? delivery.getMatchCounts(row) : 1;
      if (count < 0 || count > delivery.getMatchesCount() - next) {
        throw new ProtocolFault("a delivery with too few matches");
      }
      for (int end = next + count; next < end; next++) {
        int query = delivery.getMatches(next);
        if (subscriber == null || !owns(subscriber, query)) {
          subscriber = byQuery.get(query);
        }
        if (subscriber != null) {
          if (subscriber.picks == null) {
            subscriber.picks = new Picks();
            matched.add(subscriber);
          }
          subscriber.picks.add(row, query - subscriber.number);
        }
      }
    }
  }

  private static boolean owns(Subscriber subscriber, int query) {
    int index = query - subscriber.number;
    return index >= 0 && index < subscriber.request.getQueriesCount();
  }

  private void sendIfDue(Subscriber subscriber) {
    // One that is not yet in force cannot wait for its events: a handler may be waiting for it.
    boolean drained = subscriber.waitingEvents == 0 || !subscriber.inForce.isDone();
    if (subscriber.number != 0 || !drained || !line.isUp() || !open.contains(subscriber)) {
      return;
    }
    subscriber.number = nextNumber;
    List<String> chunk = new ArrayList<>();
    int chunkChars = 0;
    for (String query : subscriber.request.getQueriesList()) {
      if (chunkChars >= SUBSCRIBE_CHUNK_CHARS) {
        send(Subscribe.newBuilder().setMore(true), subscriber, chunk);
        chunk.clear();
        chunkChars = 0;
      }
      chunk.add(query);
      chunkChars += query.length() + 1;
      byQuery.put(nextNumber++, subscriber);
    }
    Subscribe.Builder last = subscriber.request.toBuilder().clearQueries();
    if (!subscriber.shapes.isEmpty()) {
      last.setCursor(subscriber.progress.received());
    }
    send(last, subscriber, chunk);
  }

  private void send(Subscribe.Builder part, Subscriber subscriber, List<String> queries) {
    part.setSubscription(subscriber.number).addAllQueries(queries);
    line.send(Frame.newBuilder().setSubscribe(part));
  }

  private void fail(Subscriber subscriber, Failure failure) {
    forget(subscriber);
    if (subscriber.inForce.complete(Optional.of(failure))) {
      cancel(subscriber);
    } else {
      inboxes.add(new Event.Ended(subscriber, Optional.of(failure)));
    }
  }

  private void forget(Subscriber subscriber) {
    detach(subscriber);
    open.remove(subscriber);
  }

  /** Takes a subscription off the connection. */
  private void detach(Subscriber subscriber) {
    if (subscriber.number != 0) {
      for (int i = 0; i < subscriber.request.getQueriesCount(); i++) {
        byQuery.remove(subscriber.number + i);
      }
      subscriber.number = 0;
      subscriber.progress.places().forEach(place -> place.park(lanes));
    }
  }

  private void with(int number, Consumer<Subscriber> action) {
    Subscriber subscriber = byQuery.get(number);
    if (subscriber != null) {
      action.accept(subscriber);
    }
  }
}
