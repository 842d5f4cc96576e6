package dev.sluice.it;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;

/** A site over three nodes of Kafka, under load, while each kind of part fails in turn. */
class KafkaFailoverIT extends OwnNetwork {
  private static final int PARTITIONS = 4;
  private static final int PUBLISHERS = 8;
  private static final int MARK_EVERY = 50;
  private static final int MARKS = 400;
  private static final String QUICK_JVM = "JAVA_OPTS='-Xmx256m -XX:TieredStopAtLevel=1' exec";

  private final List<String> notices = new CopyOnWriteArrayList<>();
  private KafkaNodes kafka;
  private Site hq;

  @Test
  void everyKindOfQueryGivesEachRowOnceAndInOrder() throws IOException {
    try (KafkaNodes nodes = new KafkaNodes(sandbox.path("kafka"), 3, List.of())) {
      kafka = nodes;
      hq = sandbox.site("hq").under(QUICK_JVM).start();
      Site a = member("a").start();
      Site b = member("b").start();
      try (ThinPeer atA = ThinPeer.connect(a.address() + "," + b.address());
          ThinPeer atB = ThinPeer.connect(b.address() + "," + a.address());
          ThinPeer atHq = ThinPeer.connect(hq.address())) {
        hq.awaitBrokers(2);
        runThroughFaults(a, b, atA, atB, atHq);
      }
    }
  }

  private void runThroughFaults(Site a, Site b, ThinPeer atA, ThinPeer atB, ThinPeer atHq) {
    atA.execute("CREATE STREAM s (p INTEGER, n INTEGER, even BOOLEAN)");
    try (Publisher marks = atB.publisher("marks")) {
      LongStream.range(0, MARKS).forEach(i -> marks.publish(Reading.of("n", i * MARK_EVERY)));
    }
    List<Reading> far = rows(atHq, "SELECT p, n, @origin FROM s WHERE even = TRUE");
    List<Reading> near = rows(atA, "SELECT p, n, @time FROM s");
    List<Reading> windows =
        rows(atHq, "SELECT p, count(*) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY p");
    List<Reading> firsts = rows(atHq, "SELECT n FROM s DEDUP BY n WITHIN 1 HOUR");
    List<Reading> pairs =
        rows(atHq, "SELECT s.p AS p, s.n AS n FROM s JOIN marks WITHIN 1 HOUR ON s.n = marks.n");
    Sensors sensors = new Sensors(List.of(atA, atB), "s", PUBLISHERS);
    sensors.awaitHeadway();

    a.process().kill();
    sandbox.shell(Map.of(), "rm -r a").exits(0);
    sensors.awaitHeadway();
    awaitShares(b, PARTITIONS);
    a.start();
    awaitShares(a, PARTITIONS / 2);
    sensors.awaitHeadway();

    b.process().signal("STOP");
    awaitShares(a, PARTITIONS);
    b.process().signal("CONT");
    sensors.awaitHeadway();

    Site c = member("c").start();
    Run.await("the new broker's share", () -> held(c) > 0);
    sensors.awaitHeadway();

    String topic = kafka.topics("sluice-north-s-").get(0);
    assertThat(kafka.describe(topic).partitions()).allMatch(each -> each.replicas().size() == 3);
    assertThat(kafka.setting(topic, "min.insync.replicas")).isEqualTo("2");
    Node leader = kafka.describe(topic).partitions().get(0).leader();
    kafka.node(leader.id()).kill();
    sensors.awaitHeadway();
    int count = sensors.finish();

    expect(near, count, n -> true);
    expect(far, count, n -> n % 2 == 0);
    assertThat(far).allMatch(row -> row.getString("@origin").equals("north"));
    expectWindows(windows, near);
    Run.await("the firsts", () -> firsts.size() >= count);
    assertThat(firsts)
        .map(row -> row.getLong("n"))
        .containsExactlyInAnyOrderElementsOf(upTo(count));
    expect(pairs, count, n -> n % MARK_EVERY == 0);
    assertThat(notices).isEmpty();

    Status seen = hq.status();
    assertThat(seen.getBrokersList()).map(Status.Broker::getName).containsExactly("hq", "north");
    assertThat(seen.getMissingList()).isEmpty();
    assertThat(a.sluice("pub", "s", "--format", "json").type("{\"n\":\"x\"}").exits(2).err())
        .contains("defines it as INTEGER");
    assertThat(hq.ask("SELECT n FROM s").exits(0).rows()).hasSize(PUBLISHERS * count);
  }

  private Site member(String name) {
    return sandbox
        .site(name, hq.address())
        .under(QUICK_JVM)
        .with("--kafka " + kafka.servers() + " --site north --kafka-partitions " + PARTITIONS);
  }

  private static long held(Site member) {
    return member.status().getCountersOrThrow("partitions_held");
  }

  private static void awaitShares(Site member, int count) {
    member.process().until(() -> held(member) == count);
  }

  private List<Reading> rows(ThinPeer peer, String sql) {
    List<Reading> rows = Collections.synchronizedList(new ArrayList<>());
    SubscribeOptions options =
        SubscribeOptions.defaults().fromStart().onNotice(notice -> notices.add(notice.text()));
    peer.subscribe(sql, options, rows::add);
    return rows;
  }

  private static List<Long> upTo(int count) {
    return LongStream.range(0, count).boxed().toList();
  }

  /** Expects each publisher's wanted readings, once and in order. */
  private static void expect(List<Reading> rows, int count, LongPredicate wanted) {
    List<Long> each = upTo(count).stream().filter(wanted::test).toList();
    Run.await("all the rows", () -> rows.size() >= PUBLISHERS * each.size());
    Map<Long, List<Long>> byPublisher =
        List.copyOf(rows).stream()
            .collect(
                groupingBy(row -> row.getLong("p"), mapping(row -> row.getLong("n"), toList())));
    assertThat(byPublisher)
        .hasSize(PUBLISHERS)
        .allSatisfy((p, ns) -> assertThat(ns).isEqualTo(each));
  }

  /** A window's row that came twice, or was corrected, would be a second one under its key. */
  private static void expectWindows(List<Reading> windows, List<Reading> readings) {
    Map<List<Object>, Long> wanted =
        readings.stream()
            .collect(
                groupingBy(
                    row -> List.of(row.getInstant("@time").truncatedTo(SECONDS), row.getLong("p")),
                    counting()));
    Run.await("the last windows", () -> windows.size() >= wanted.size());
    List<Reading> rows = List.copyOf(windows);
    Map<List<Object>, Long> sent =
        rows.stream()
            .collect(
                toMap(
                    row -> List.of(row.getInstant("@window_start"), row.getLong("p")),
                    row -> row.getLong("c")));
    assertThat(sent).isEqualTo(wanted);
    assertThat(rows.stream().<Instant>map(row -> row.getInstant("@window_start"))).isSorted();
  }
}
