package dev.sluice.broker.simulation;

import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A subscription that keeps its rows, and can stop at any one and resume at any broker. */
abstract class OperatorWatcher<W extends OperatorWatcher<W>> {
  final Simulation network;
  final Range range;
  final List<String> notices = new ArrayList<>();

  /** Every row, without its nulls, in the order of arrival. */
  final List<Map<String, Object>> rows = new ArrayList<>();

  /** What each sensor had had acknowledged at the start, and had published once it was in force. */
  final Map<Sensor, Integer> acknowledgedBefore = new HashMap<>();

  final Map<Sensor, Integer> publishedBefore = new HashMap<>();
  String sql;
  String failure;
  boolean inForce;
  boolean ended;
  boolean incomplete;
  private Client client;
  private Subscriber subscriber;
  private Cursor cursor = Cursor.getDefaultInstance();
  private int rowsBeforeStopping = Integer.MAX_VALUE;

  OperatorWatcher(Simulation network, Range range, String sql) {
    this.network = network;
    this.range = range;
    this.sql = sql;
    network.sensors.forEach(sensor -> acknowledgedBefore.put(sensor, sensor.acknowledged()));
  }

  abstract W self();

  /** Checks a row as it arrives. */
  void onRow(Reading reading, Map<String, Object> row) {}

  /** Subscribes through a client: afresh, or from the cursor that it had at its last one. */
  final W subscribeAt(Client at) {
    return subscribeAt(at, cancel());
  }

  final W subscribeAt(Client at, Cursor from) {
    return subscribeAt(at, from, range == Range.START_TO_NOW);
  }

  final W subscribeAt(Client at, Cursor from, boolean toNow) {
    Subscribe.Builder request = Subscribe.newBuilder().setCursor(from).addQueries(sql);
    request.getFromBuilder().setKind(range == Range.FROM_NOW ? Bound.Kind.NOW : Bound.Kind.START);
    if (toNow) {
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
    return self();
  }

  /** Ends the subscription, and returns its cursor. */
  final Cursor cancel() {
    if (subscriber != null) {
      Subscriber old = subscriber;
      subscriber = null;
      client.session.cancel(old);
      cursor = old.cursor();
    }
    return cursor;
  }

  final Cursor cursor() {
    return subscriber == null ? cursor : subscriber.cursor();
  }

  final boolean isOpen() {
    return subscriber != null;
  }

  /** Has it cancel after so many more rows, even in the middle of a delivery. */
  final W stopAfter(int moreRows) {
    rowsBeforeStopping = moreRows;
    return self();
  }

  private void onEvent(Event event) {
    if (event instanceof Event.Rows delivered) {
      take(delivered);
    } else if (event instanceof Event.Noticed noticed) {
      notices.add(noticed.notice().getText());
      incomplete |= noticed.notice().getIncomplete();
    } else if (event instanceof Event.Ended end) {
      end.failure().ifPresent(why -> failure = why.toString());
      ended = true;
    }
  }

  private void take(Event.Rows delivered) {
    int left = delivered.size() - delivered.dealt();
    boolean stopsShort = network.timeline.random.nextInt(4) == 0;
    int count = Math.min(rowsBeforeStopping, stopsShort ? (left + 1) / 2 : left);
    for (int i = 0; i < count; i++) {
      Reading reading = delivered.reading(delivered.dealt() + i);
      Map<String, Object> row = new HashMap<>(reading.asMap());
      row.values().removeIf(Objects::isNull);
      onRow(reading, row);
      rows.add(row);
    }
    delivered.dealt(delivered.dealt() + count);
    rowsBeforeStopping -= count;
    if (rowsBeforeStopping == 0) {
      rowsBeforeStopping = Integer.MAX_VALUE;
      cancel();
    }
  }
}
