package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.proto.wire.WindowState;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** A window subscription that keeps the last row of each window and key, as a database would. */
final class WindowWatcher {
  final Range range;
  final List<String> notices = new ArrayList<>();

  /** Every row, without its nulls, in the order of arrival. */
  final List<Map<String, Object>> rows = new ArrayList<>();

  String sql;
  String failure;
  boolean inForce;
  boolean incomplete;
  boolean ended;

  private final Timeline timeline;
  private final Map<List<Object>, Map<String, Object>> last = new HashMap<>();
  private Client client;
  private Subscriber subscriber;
  private Cursor cursor = Cursor.getDefaultInstance();
  private int rowsBeforeStopping = Integer.MAX_VALUE;

  /** Takes a query whose key, if it has one, is the output {@code k}. */
  WindowWatcher(Timeline timeline, Range range, String sql) {
    this.timeline = timeline;
    this.range = range;
    this.sql = sql;
  }

  /** Subscribes through a new client, and returns once that is in force. */
  static WindowWatcher at(Simulation network, String broker, Range range, String sql) {
    WindowWatcher watcher = new WindowWatcher(network.timeline, range, sql);
    watcher.subscribeAt(network.client(network.at(broker)));
    watcher.await(() -> watcher.inForce);
    return watcher;
  }

  void await(BooleanSupplier done) {
    boolean came = timeline.runUntil(done, Duration.ofMinutes(20));
    assertThat(failure).as("NONE_REJECTED").isNull();
    assertThat(came).as("ANSWERED").isTrue();
  }

  /** Subscribes through a client: afresh, or from the cursor that it had at its last one. */
  WindowWatcher subscribeAt(Client at) {
    return subscribeAt(at, range == Range.START_TO_NOW);
  }

  WindowWatcher subscribeAt(Client at, boolean toNow) {
    Subscribe.Builder request = Subscribe.newBuilder().setCursor(cancel()).addQueries(sql);
    request.getFromBuilder().setKind(range == Range.FROM_NOW ? Bound.Kind.NOW : Bound.Kind.START);
    if (toNow) {
      request.getToBuilder().setKind(Bound.Kind.NOW);
    }
    client = at;
    ended = false;
    subscriber = at.session.subscribe(request.build());
    at.handle(subscriber, this::onEvent);
    var unused =
        subscriber
            .inForce()
            .thenAccept(
                refusal -> {
                  refusal.ifPresent(why -> failure = why.toString());
                  inForce = true;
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

  boolean isOpen() {
    return subscriber != null;
  }

  /** Has it cancel in the middle of a delivery. */
  void stopAfter(int moreRows) {
    rowsBeforeStopping = moreRows;
  }

  private void onEvent(Event event) {
    if (event instanceof Event.Rows delivered) {
      int left = delivered.size() - delivered.dealt();
      int count =
          Math.min(rowsBeforeStopping, timeline.random.nextInt(4) == 0 ? (left + 1) / 2 : left);
      for (int i = 0; i < count; i++) {
        onRow(delivered.reading(delivered.dealt() + i));
      }
      delivered.dealt(delivered.dealt() + count);
      if ((rowsBeforeStopping -= count) == 0) {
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

  private void onRow(Reading reading) {
    Map<String, Object> row = new HashMap<>(reading.asMap());
    row.values().removeIf(Objects::isNull);
    rows.add(row);
    long startMillis = reading.getInstant("@window_start").toEpochMilli();
    Map<String, Object> before = last.put(Arrays.asList(startMillis, row.get("k")), row);
    if (before != null && (long) before.get("@revision") >= reading.getLong("@revision")) {
      throw new AssertionError("REVISIONS_RISE: %s gave %s after %s".formatted(sql, row, before));
    }
  }

  /**
   * Returns the rows that stand, by their window's start in milliseconds and their key. Of the
   * marks, they keep only those that say that something is lacking.
   */
  Map<List<Object>, Map<String, Object>> answer() {
    Map<List<Object>, Map<String, Object>> answer = new HashMap<>();
    last.forEach(
        (key, row) -> {
          if (!row.containsKey("@retracted")) {
            Map<String, Object> values = new HashMap<>(row);
            values.keySet().removeAll(List.of("@window_start", "@window_end", "@revision", "k"));
            answer.put(key, values);
          }
        });
    return answer;
  }

  List<Object> column(String field) {
    return rows.stream().map(row -> row.get(field)).toList();
  }

  /**
   * Returns, by site, the positions from which and up to which its cursor says that it has read.
   */
  Map<String, long[]> extents() {
    Cursor now = subscriber == null ? cursor : subscriber.cursor();
    Map<String, long[]> extents = new HashMap<>();
    for (var saved : now.getOperatorsList()) {
      for (WindowState.Origin origin : stateOf(saved.getState()).getOriginsList()) {
        saved.getStreams(0).getOriginsList().stream()
            .filter(each -> each.getOrigin() == origin.getId())
            .forEach(
                each ->
                    extents.put(
                        origin.getSite(), new long[] {each.getStart(), each.getPosition()}));
      }
    }
    return extents;
  }

  private static WindowState stateOf(ByteString bytes) {
    try {
      return WindowState.parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }
}
