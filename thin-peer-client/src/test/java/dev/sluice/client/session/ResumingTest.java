package dev.sluice.client.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Delivery;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Subscribe;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays a broker whose lanes move and merge at random, over connections that are cut, to a handler
 * that stops anywhere. The query "k" matches the positions that k divides.
 */
class ResumingTest {
  private static final int ORIGINS = 2;
  private static final int HEAD = 300;

  private static final class Lane {
    int number;
    long origin;
    long position;
    final Map<Integer, Integer> divisorByQuery = new LinkedHashMap<>();
  }

  private record Watch(int divisor, List<List<Long>> seenByOrigin) {}

  private final Script script = new Script().connect(1);
  private final Map<Subscriber, Watch> watches = new LinkedHashMap<>();
  private final List<Lane> lanes = new ArrayList<>();
  private int lastLane;

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingIsLostOrRepeatedAndTheCursorIsAlwaysExact(long seed) {
    Random random = new Random(seed);
    for (int divisor : List.of(1, 2, 7, 50, 1000)) {
      Subscribe request = Subscribe.newBuilder().addQueries(String.valueOf(divisor)).build();
      watches.put(
          script.session.subscribe(request),
          new Watch(divisor, List.of(new ArrayList<>(), new ArrayList<>())));
    }
    for (int step = 0; !allAtHead(); step++) {
      assertThat(step).as("steps until the end").isLessThan(20_000);
      script.frames().forEach(this::serve);
      int choice = random.nextInt(40);
      if (choice == 0) {
        script.cut();
        lanes.clear();
        script.connect(1 + random.nextInt(2));
      } else if (choice < 15 && !lanes.isEmpty()) {
        advance(lanes.get(random.nextInt(lanes.size())), 10 * random.nextInt(3));
      } else {
        handle(random);
      }
      watches.forEach(ResumingTest::requireExact);
    }
  }

  private boolean allAtHead() {
    Map<Long, Long> head = Map.of(0L, (long) HEAD, 1L, HEAD + 1000L);
    return watches.keySet().stream().allMatch(each -> Script.positions(each.cursor()).equals(head));
  }

  private static void requireExact(Subscriber subscriber, Watch watch) {
    Map<Long, Long> cursor = Script.positions(subscriber.cursor());
    for (long origin = 0; origin < ORIGINS; origin++) {
      List<Long> covered =
          LongStream.range(start(origin), cursor.getOrDefault(origin, start(origin)))
              .filter(n -> n % watch.divisor() == 0)
              .boxed()
              .toList();
      assertThat(watch.seenByOrigin().get((int) origin)).isEqualTo(covered);
    }
  }

  /** Origins' positions lie apart, so that a reading's number tells its origin. */
  private static long start(long origin) {
    return 1000 * origin;
  }

  private void serve(Frame frame) {
    Subscribe request = frame.getSubscribe();
    int number = request.getSubscription();
    Cursor cursor = request.hasCursor() ? request.getCursor() : Script.NOW;
    script.accept(number, 1, cursor);
    for (long origin = 0; origin < ORIGINS; origin++) {
      Lane lane = new Lane();
      lane.number = ++lastLane;
      lane.origin = origin;
      lane.position = Script.positions(cursor).getOrDefault(origin, start(origin));
      lane.divisorByQuery.put(number, Integer.parseInt(request.getQueries(0)));
      lanes.add(lane);
      script.say(Script.lane(lane.number, origin, lane.position).addSubscriptions(number));
    }
    script.inForce(number);
  }

  private void advance(Lane lane, int by) {
    long end = Math.min(start(lane.origin) + HEAD, lane.position + by);
    Delivery.Builder delivery = Script.to(lane.number, end);
    LongStream.Builder rows = LongStream.builder();
    for (long n = lane.position; n < end; n++) {
      int before = delivery.getMatchesCount();
      for (Map.Entry<Integer, Integer> query : lane.divisorByQuery.entrySet()) {
        if (n % query.getValue() == 0) {
          delivery.addMatches(query.getKey());
        }
      }
      if (delivery.getMatchesCount() > before) {
        delivery.addMatchCounts(delivery.getMatchesCount() - before);
        rows.add(n);
      }
    }
    lane.position = end;
    script.deliver(delivery, rows.build().toArray());
    for (Lane other : List.copyOf(lanes)) {
      if (other != lane && other.origin == lane.origin && other.position == end) {
        lanes.remove(other);
        lane.divisorByQuery.putAll(other.divisorByQuery);
        script.say(Script.lane(lane.number, lane.origin, end).addAbsorbed(other.number));
      }
    }
  }

  private void handle(Random random) {
    Event event = script.next();
    if (event instanceof Event.Rows rows) {
      int upTo = Math.min(rows.size(), rows.dealt() + random.nextInt(25));
      for (int i = rows.dealt(); i < upTo; i++) {
        long n = rows.reading(i).getLong("n");
        watches.get(rows.subscriber()).seenByOrigin().get((int) (n / 1000)).add(n);
      }
      rows.dealt(upTo);
      script.session.release(rows);
    }
  }
}
