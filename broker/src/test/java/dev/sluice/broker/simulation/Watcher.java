package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Subscribe;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A subscription that checks each row against the oracle as it arrives. */
final class Watcher {
  enum Range {
    FROM_START,
    FROM_NOW,
    START_TO_NOW
  }

  final List<String> notices = new ArrayList<>();

  private final Timeline timeline;
  private final List<Sensor> sensors;
  private final List<Question> questions;
  private final Range range;
  private final boolean ownWindow;

  /** For each query, the number of the last reading that it has had from each sensor. */
  private final List<Map<Sensor, Integer>> last = new ArrayList<>();

  /** The readings that it must get, and, for a one-time query, those that it must get at least. */
  private final Map<Sensor, Integer> owedFrom = new LinkedHashMap<>();

  private final Map<Sensor, Integer> owedUpTo = new LinkedHashMap<>();

  /**
   * For each query and sensor, whether the oracle wants each reading, as far as it has been asked.
   */
  private final List<Map<Sensor, Verdicts>> verdicts = new ArrayList<>();

  private static final class Verdicts {
    final BitSet wanted = new BitSet();
    int known;
  }

  private Client client;
  private Subscriber subscriber;
  private boolean inForce;
  private boolean ended;
  private boolean incomplete;
  private int rows;

  Watcher(
      Timeline timeline,
      List<Sensor> sensors,
      List<Question> questions,
      Range range,
      boolean ownWindow) {
    this.timeline = timeline;
    this.sensors = sensors;
    this.questions = questions;
    this.range = range;
    this.ownWindow = ownWindow;
    questions.forEach(question -> last.add(new HashMap<>()));
    questions.forEach(question -> verdicts.add(new HashMap<>()));
    sensors.forEach(sensor -> owedUpTo.put(sensor, sensor.acknowledged()));
  }

  /** Subscribes through a client: afresh, or from the cursor that it had at its last one. */
  Watcher subscribeAt(Client at) {
    Cursor cursor = subscriber == null ? Cursor.getDefaultInstance() : cancel();
    Subscribe.Builder request = Subscribe.newBuilder().setCursor(cursor).setOwnWindow(ownWindow);
    questions.forEach(question -> request.addQueries(question.sql()));
    request.getFromBuilder().setKind(range == Range.FROM_NOW ? Bound.Kind.NOW : Bound.Kind.START);
    if (range == Range.START_TO_NOW) {
      request.getToBuilder().setKind(Bound.Kind.NOW);
    }
    client = at;
    Subscriber opened = at.session.subscribe(request.build());
    subscriber = opened;
    at.handle(opened, this::onEvent);
    var unused = opened.inForce().thenAccept(failure -> onInForce(opened, failure.isEmpty()));
    return this;
  }

  private void onInForce(Subscriber opened, boolean accepted) {
    if (!accepted) {
      timeline.after(0, () -> assertThat(opened.inForce().join()).as("NONE_REJECTED").isEmpty());
    } else if (opened == subscriber && !inForce) {
      inForce = true;
      sensors.forEach(sensor -> owedFrom.put(sensor, sensor.published.size()));
    }
  }

  /** Ends the subscription, and returns its cursor. */
  Cursor cancel() {
    Subscriber old = subscriber;
    subscriber = null;
    client.session.cancel(old);
    return old.cursor();
  }

  Client client() {
    return client;
  }

  boolean isInForce() {
    return inForce;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean isIncomplete() {
    return incomplete;
  }

  int rows() {
    return rows;
  }

  private void onEvent(Event event) {
    if (event instanceof Event.Rows delivered) {
      // Some handlers stop short, so that cursors are taken in the middle of a delivery.
      int count = timeline.random.nextInt(8) == 0 ? (delivered.size() + 1) / 2 : delivered.size();
      while (count < delivered.size() && delivered.row(count) == delivered.row(count - 1)) {
        count++;
      }
      for (int i = delivered.dealt(); i < Math.max(count, 0); i++) {
        Map<String, Object> row = new HashMap<>(delivered.reading(i).asMap());
        row.values().removeIf(Objects::isNull);
        onRow(delivered.query(i), row);
      }
      delivered.dealt(Math.max(count, delivered.dealt()));
    } else if (event instanceof Event.Noticed noticed) {
      notices.add(noticed.notice().getText());
      incomplete |= noticed.notice().getIncomplete();
    } else if (event instanceof Event.Ended end) {
      assertThat(end.failure()).as("NONE_REJECTED").isEmpty();
      assertThat(range).as("ONLY_ONE_TIME_QUERIES_END").isEqualTo(Range.START_TO_NOW);
      ended = true;
    }
  }

  private void onRow(int query, Map<String, Object> row) {
    Question question = questions.get(query);
    Sensor sensor =
        sensors.stream()
            .filter(
                each ->
                    each.stream.equals(question.stream()) && each.site.name.equals(row.get("site")))
            .findAny()
            .orElseThrow(() -> new AssertionError("RIGHT: nobody published " + row));
    int n = ((Long) row.get("n")).intValue();
    Map<String, Object> reading = sensor.published.get(n);
    if (!wanted(query, sensor).get(n) || !question.row(reading).equals(row)) {
      throw new AssertionError("RIGHT: %s gave %s for %s".formatted(question.sql(), row, reading));
    }
    int next = nextOwed(query, sensor);
    if (n <= last.get(query).getOrDefault(sensor, -1) || n > next) {
      throw new AssertionError(
          "ONCE_IN_ORDER: %s gave reading %d from %s where %d was due"
              .formatted(question.sql(), n, sensor.site.name, next));
    }
    last.get(query).put(sensor, n);
    rows++;
  }

  /** Returns the number of the next reading that a query must get from a sensor. */
  private int nextOwed(int query, Sensor sensor) {
    Integer had = last.get(query).get(sensor);
    int from =
        range != Range.FROM_NOW
            ? 0
            : inForce ? owedFrom.getOrDefault(sensor, 0) : Integer.MAX_VALUE;
    int next = had != null ? had + 1 : from;
    int wanted = wanted(query, sensor).nextSetBit(next);
    return wanted >= 0 ? wanted : Math.max(next, sensor.published.size());
  }

  private BitSet wanted(int query, Sensor sensor) {
    Verdicts each = verdicts.get(query).computeIfAbsent(sensor, unknown -> new Verdicts());
    for (;
        each.known < sensor.published.size() && sensor.stream.equals(questions.get(query).stream());
        each.known++) {
      each.wanted.set(each.known, questions.get(query).wants(sensor.published.get(each.known)));
    }
    return each.wanted;
  }

  /** Returns what it still lacks of the whole answer, or null if nothing. */
  String lacks() {
    if (!inForce || (range == Range.START_TO_NOW && !ended)) {
      return questions.get(0).sql() + (inForce ? " has not ended" : " is not in force");
    }
    for (int query = 0; query < questions.size(); query++) {
      for (Sensor sensor : sensors) {
        int owed =
            range == Range.START_TO_NOW
                ? owedUpTo.getOrDefault(sensor, 0)
                : sensor.published.size();
        int next = nextOwed(query, sensor);
        if (sensor.stream.equals(questions.get(query).stream())
            && next < owed
            && !isExcused(sensor)) {
          return "%s (%s) lacks reading %d from %s; it was told %s"
              .formatted(questions.get(query).sql(), range, next, sensor.site.name, notices);
        }
      }
    }
    return null;
  }

  /** A one-time query may do without a site that it was told is out of reach. */
  private boolean isExcused(Sensor sensor) {
    return range == Range.START_TO_NOW
        && notices.stream()
            .anyMatch(text -> text.startsWith("'" + sensor.site.name + "' is out of reach"));
  }
}
