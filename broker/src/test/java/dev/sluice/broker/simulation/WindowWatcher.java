package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.broker.simulation.Watcher.Range;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.WindowState;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A window subscription that keeps the last row of each window and key, as a database would. */
final class WindowWatcher extends OperatorWatcher<WindowWatcher> {
  private final Map<List<Object>, Map<String, Object>> last = new HashMap<>();

  /** Takes a query whose key, if it has one, is the output {@code k}. */
  WindowWatcher(Simulation network, Range range, String sql) {
    super(network, range, sql);
  }

  @Override
  WindowWatcher self() {
    return this;
  }

  /** Subscribes through a new client, and returns once that is in force. */
  static WindowWatcher at(Simulation network, String broker, Range range, String sql) {
    WindowWatcher watcher = new WindowWatcher(network, range, sql);
    watcher.subscribeAt(network.client(network.at(broker)));
    watcher.await(() -> watcher.inForce);
    return watcher;
  }

  void await(BooleanSupplier done) {
    boolean came =
        network.timeline.runUntil(
            () -> failure != null || done.getAsBoolean(), Duration.ofMinutes(20));
    assertThat(failure).as("NONE_REJECTED").isNull();
    assertThat(came).as("ANSWERED").isTrue();
  }

  @Override
  void onRow(Reading reading, Map<String, Object> row) {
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
    Cursor now = cursor();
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
