package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Subscribe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A subscription that keeps its rows, and can stop at any one and resume at any broker. */
final class JoinWatcher {
  final List<Map<String, Object>> rows = new ArrayList<>();
  final List<String> notices = new ArrayList<>();
  final Range range;

  /** What each sensor had had acknowledged at the start, and had published once it was in force. */
  final Map<Sensor, Integer> acknowledgedBefore = new HashMap<>();

  final Map<Sensor, Integer> publishedBefore = new HashMap<>();

  String sql;
  String failure;
  boolean inForce;
  boolean ended;
  boolean incomplete;

  private final Simulation network;
  private Client client;
  private Subscriber subscriber;
  private Cursor cursor = Cursor.getDefaultInstance();
  private int rowsBeforeStopping = Integer.MAX_VALUE;

  JoinWatcher(Simulation network, Range range, String sql) {
    this.network = network;
    this.range = range;
    this.sql = sql;
    network.sensors.forEach(sensor -> acknowledgedBefore.put(sensor, sensor.acknowledged()));
  }

  /** Subscribes at a broker, and returns once that is in force, or a one-time query is over. */
  static JoinWatcher open(Simulation network, String broker, Range range, String sql) {
    network.settle();
    JoinWatcher watcher = new JoinWatcher(network, range, sql);
    watcher.subscribeAt(network.client(network.at(broker)));
    network.settle(
        () -> watcher.isSettled() || watcher.failure != null ? Optional.empty() : Optional.of(sql));
    return watcher;
  }

  boolean isSettled() {
    return range == Range.START_TO_NOW ? ended : inForce;
  }

  /** Runs the network until it has so many rows, and then until any surplus would have come. */
  JoinWatcher await(int count) {
    network.settle(
        () -> Optional.of(rows.size() + " rows of " + count).filter(lack -> rows.size() < count));
    network.timeline.runFor(Duration.ofSeconds(2));
    assertThat(rows.size()).isEqualTo(count);
    return this;
  }

  /** Subscribes through a client: afresh, or from the cursor that it had at its last one. */
  JoinWatcher subscribeAt(Client at) {
    Subscribe.Builder request = Subscribe.newBuilder().setCursor(cancel()).addQueries(sql);
    request.getFromBuilder().setKind(range == Range.FROM_NOW ? Bound.Kind.NOW : Bound.Kind.START);
    if (range == Range.START_TO_NOW) {
      request.getToBuilder().setKind(Bound.Kind.NOW);
    }
    client = at;
    ended = false;
    Subscriber opened = at.session.subscribe(request.build());
    subscriber = opened;
    at.handle(opened, this::onEvent);
    var unused =
        opened
            .inForce()
            .thenAccept(
                refusal -> {
                  refusal.ifPresent(why -> failure = why.toString());
                  if (opened == subscriber && !inForce && refusal.isEmpty()) {
                    inForce = true;
                    network.sensors.forEach(s -> publishedBefore.put(s, s.published.size()));
                  }
                });
    return this;
  }

  /** Ends the subscription, and returns its cursor. */
  Cursor cancel() {
    if (subscriber != null) {
      Subscriber old = subscriber;
      subscriber = null;
      client.session.cancel(old);
      cursor = old.cursor();
    }
    return cursor;
  }

  boolean isCancelled() {
    return subscriber == null;
  }

  /** Has it cancel after so many more rows, even in the middle of a delivery. */
  JoinWatcher stopAfter(int moreRows) {
    rowsBeforeStopping = moreRows;
    return this;
  }

  private void onEvent(Event event) {
    if (event instanceof Event.Rows delivered) {
      int left = delivered.size() - delivered.dealt();
      boolean stopsShort = network.timeline.random.nextInt(4) == 0;
      int count = Math.min(rowsBeforeStopping, stopsShort ? (left + 1) / 2 : left);
      for (int i = 0; i < count; i++) {
        Map<String, Object> row = new HashMap<>(delivered.reading(delivered.dealt() + i).asMap());
        row.values().removeIf(Objects::isNull);
        rows.add(row);
      }
      delivered.dealt(delivered.dealt() + count);
      rowsBeforeStopping -= count;
      if (rowsBeforeStopping == 0) {
        rowsBeforeStopping = Integer.MAX_VALUE;
        cancel();
      }
    } else if (event instanceof Event.Noticed noticed) {
      notices.add(noticed.notice().getText());
      incomplete |= noticed.notice().getIncomplete();
    } else if (event instanceof Event.Ended end) {
      end.failure().ifPresent(why -> failure = why.toString());
      ended = true;
    }
  }
}
