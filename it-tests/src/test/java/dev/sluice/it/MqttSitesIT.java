package dev.sluice.it;

import static com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling.DO_NOT_SEND;
import static dev.sluice.it.HiveDevice.filter;
import static dev.sluice.it.HiveDevice.message;
import static dev.sluice.it.Mqtt5IT.withProperties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import dev.sluice.client.ThinPeer;
import dev.sluice.it.Device.Dialect;
import dev.sluice.it.Device.Note;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Reading;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code $site/} and {@code $sql/} at hq, to which north is linked by a wire that can be cut. */
class MqttSitesIT extends WithDevices {
  private final int hqPort = Wire.freePort();
  private final int northPort = Wire.freePort();
  private Site hq;
  private Wire link;
  private HiveDevice atHq;
  private HiveDevice atNorth;

  @BeforeAll
  void startBrokers() {
    hq = site("hq", hqPort).start();
    link = Wire.to(hq.address());
    site("north", northPort, link.address()).start();
  }

  @BeforeEach
  void connectPublishers() {
    link.mend();
    hq.awaitBrokers(2);
    atHq = connectedHive(hqPort);
    atNorth = connectedHive(northPort);
  }

  @AfterAll
  void closeLink() {
    link.close();
  }

  @ParameterizedTest
  @EnumSource
  void aSubscriptionReachesTheSitesThatItNames(Dialect dialect) {
    Device all = device(dialect, hqPort).connected().subscribed("$site/+/" + root + "#", 2);
    Device north = device(dialect, hqPort).connected().subscribed("$site/north/" + root + "+", 2);
    Device own = device(dialect, hqPort).connected().subscribed("$site/hq/" + root + "#", 1);
    Device plain = device(dialect, hqPort).connected().subscribed(root + "#", 1);
    for (int qos = 0; qos < 3; qos++) {
      atNorth.publish(new Note(root + "a", MqttIT.EVERY_BYTE, qos, false));
      Note sent = new Note("$site/north/" + root + "a", MqttIT.EVERY_BYTE, qos, false);
      assertThat(List.of(all.take(), north.take())).containsOnly(sent);
    }
    atHq.publish(root + "a", "here");
    assertThat(List.of(all.take(), own.take()))
        .containsOnly(new Note("$site/hq/" + root + "a", "here", 1, false));
    assertThat(plain.take().payload()).isEqualTo("here");
    atNorth.publish(root + "a", "end");
    assertThat(north.payloadsBefore("end")).isEmpty();
  }

  @Test
  void onlyWantedTopicsCrossAndOnlyOnce() {
    List<Device> subscribers =
        IntStream.range(0, 5)
            .mapToObj(n -> connectedHive(hqPort).subscribed("$site/+/" + root + "wanted", 1))
            .toList();
    long before = crossed();
    for (int i = 0; i < 10; i++) {
      atNorth.publish(root + "other", "no");
      atNorth.publish(root + "wanted", "yes");
    }
    subscribers.forEach(
        each -> assertThat(each.take(10)).extracting(Note::payload).containsOnly("yes"));
    assertThat(crossed() - before).isEqualTo(10);
  }

  private long crossed() {
    return hq.status().getFlowsList().stream().mapToLong(Status.Flow::getReadingsSent).sum();
  }

  @Test
  void propertiesAndRetainedValuesCrossAsTheOptionsSay() {
    String there = "$site/north/" + root;
    atNorth.publish(withProperties(new Note(root + "a", "kept", 1, true)));
    atNorth.publish(
        message(new Note(root + "b", "brief", 1, true)).messageExpiryInterval(900).build());
    HiveDevice usual = connectedHive(hqPort);
    usual.subscribed(there + "#", 1);
    assertThat(usual.takeWhole()).isEqualTo(withProperties(new Note(there + "a", "kept", 1, true)));
    assertThat(usual.takeWhole().getMessageExpiryInterval().orElseThrow()).isBetween(800L, 900L);

    HiveDevice mirror = connectedHive(hqPort);
    mirror.subscribe(
        filter(there + "#").retainHandling(DO_NOT_SEND).retainAsPublished(true).build());
    atNorth.publish(withProperties(new Note(root + "a", "new", 1, true)));
    assertThat(usual.takeWhole()).isEqualTo(withProperties(new Note(there + "a", "new", 1, false)));
    assertThat(mirror.take()).isEqualTo(new Note(there + "a", "new", 1, true));
  }

  @Test
  void manyRetainedValuesComeOnceEach() {
    List<Note> values =
        IntStream.range(0, 1500)
            .mapToObj(n -> new Note(root + n, "x".repeat(300), 1, true))
            .toList();
    values.stream().map(atNorth::send).toList().forEach(Device::await);
    Device device = device(Dialect.V3, hqPort).connected().subscribed("$site/+/" + root + "#", 1);
    assertThat(device.take(values.size())).doesNotHaveDuplicates().allMatch(Note::retain);
    atNorth.publish(root + "end", "end");
    assertThat(device.payloadsBefore("end")).isEmpty();
  }

  @Test
  void retainedValuesAreRightAgainAfterAnOutage() {
    List.of("same", "changed", "deleted").forEach(topic -> atNorth.retain(root + topic, "old"));
    Device early = connectedHive(hqPort).subscribed("$site/+/" + root + "#", 1);
    Map<String, String> earlyView = new HashMap<>();
    early.take(3).forEach(note -> apply(note, earlyView));

    link.cut();
    hq.awaitBrokers(1);
    atNorth.retain(root + "changed", "newer");
    Device late = connectedHive(hqPort).subscribed("$site/north/" + root + "#", 1);
    atNorth.retain(root + "changed", "newest");
    atNorth.retain(root + "deleted", "");
    atNorth.retain(root + "added", "new");
    link.mend();

    Map<String, String> truth = Map.of("same", "old", "changed", "newest", "added", "new");
    early.take(4).forEach(note -> apply(note, earlyView));
    assertThat(earlyView).isEqualTo(truth);
    Map<String, String> lateView = new HashMap<>();
    while (!lateView.equals(truth)) {
      apply(late.take(), lateView);
    }
    atNorth.publish(root + "end", "end");
    assertThat(early.payloadsBefore("end")).isEmpty();
    assertThat(late.payloadsBefore("end")).isEmpty();
  }

  private static void apply(Note note, Map<String, String> view) {
    String key = note.topic().substring(note.topic().lastIndexOf('/') + 1);
    view.compute(key, (topic, old) -> note.payload().isEmpty() ? null : note.payload());
  }

  @Test
  void aPersistentSessionLosesNothingToAnOutageOrACrash() {
    atNorth.retain(root + "kept", "{\"n\":0}");
    Device messages = device(Dialect.V3, hqPort).persistent().connected();
    messages.subscribed("$site/north/" + root + "#", 2);
    assertThat(messages.take().retain()).isTrue();
    Device rows = hive(hqPort).persistent().connected();
    rows.subscribed("$sql/SELECT n FROM '" + root + "%2B'", 2);
    Device unique = hive(hqPort).persistent().connected();
    unique.subscribed("$sql/SELECT n FROM '" + root + "%2B' DEDUP BY n WITHIN 1 HOUR", 2);
    rows.disconnect();

    count(1, 40);
    link.cut();
    count(40, 60);
    hq.process().kill();
    hq.start();
    List.of(messages, rows, unique).forEach(Device::resume);
    count(60, 80);
    link.mend();
    count(1, 2);
    count(80, 81);

    List<String> sent = Site.counting(1, 80).lines().toList();
    assertThat(unique.payloadsBefore("{\"n\":80}")).isEqualTo(sent);
    for (Device device : List.of(messages, rows)) {
      assertThat(device.take(sent.size())).extracting(Note::payload).isEqualTo(sent);
      assertThat(device.payloadsBefore("{\"n\":80}")).containsExactly("{\"n\":1}");
    }
  }

  private void count(int from, int to) {
    Site.counting(from, to)
        .lines()
        .forEach(n -> atNorth.publish(new Note(root + "n", n, 2, false)));
  }

  @ParameterizedTest
  @CsvSource({"$site/north/a", "$sql/SELECT * FROM s"})
  void theseTopicsCannotBePublishedTo(String topic) {
    assertThatThrownBy(() -> atHq.publish(topic, "x"))
        .rootCause()
        .isInstanceOfSatisfying(
            Mqtt5PubAckException.class,
            refusal ->
                assertThat(refusal.getMqttMessage().getReasonCode())
                    .isEqualTo(Mqtt5PubAckReasonCode.NOT_AUTHORIZED));
  }

  @ParameterizedTest
  @EnumSource(names = {"V3", "V5_WEBSOCKET"})
  void aQuerysRowsComeAsJsonOnATopicThatItsFilterMatches(Dialect dialect) {
    String sql =
        "SELECT @topic[2] AS d, w * 2 / 4 + 1 AS x FROM '" + root + "#' WHERE s LIKE '%23'";
    List<String> filters =
        List.of(
            "$sql/" + sql.replace("+", "%2B").replace("#", "%23"),
            "$sql/" + sql.replace("+", "%2b").replace("#", "+/up"),
            "$sql/"
                + URLEncoder.encode(sql, StandardCharsets.UTF_8)
                    .replace("+", "%20")
                    .replace("*", "%2A"));
    for (String filter : filters) {
      Device device = device(dialect, hqPort).connected().subscribed(filter, 1);
      atNorth.publish(root + "pump/up", "{\"w\": 1, \"s\": \"#\"}");
      atNorth.publish(root + "pump/up", "{\"w\": 5, \"s\": \"a23\"}");
      Note row = device.take();
      assertThat(row.payload()).isEqualTo("{\"d\":\"pump\",\"x\":3.5}");
      assertThat(PahoDevice.matches(filter, row.topic())).as(row.topic()).isTrue();
    }
  }

  @Test
  void windowsAndJoinsWork() {
    String left = fresh("left");
    String right = fresh("right");
    Device windows = connectedHive(hqPort);
    windows.subscribed(
        "$sql/SELECT count(*) AS n FROM %s WINDOW TUMBLING (SIZE 1 DAY)".formatted(left), 1);
    Device pairs = device(Dialect.V3, hqPort).connected();
    pairs.subscribed(
        "$sql/SELECT a.x AS x, b.y AS y FROM %s a JOIN %s b WITHIN 1 HOUR ON a.k = b.k"
            .formatted(left, right),
        1);
    Instant noon = Instant.parse("2020-02-02T12:00:00Z");
    try (ThinPeer peer = ThinPeer.connect(hq.address())) {
      peer.publisher(left).publish(Reading.of("k", 1, "x", "left").at(noon));
      peer.publisher(right).publish(Reading.of("k", 1, "y", "right").at(noon));
    }
    assertThat(pairs.take().payload()).isEqualTo("{\"x\":\"left\",\"y\":\"right\"}");
    assertThat(windows.take().payload())
        .contains("\"n\":1", "\"@window_start\":\"2020-02-02T00:00:00Z\"");
  }

  @ParameterizedTest
  @CsvSource({
    "$sql/SELECT * FORM s, 1:10",
    "$sql/DROP STREAM s, SELECT",
    "$site/north, $site/<name or +>/<filter>"
  })
  void aBadSubscriptionIsRefusedWithItsReason(String filter, String reason) {
    Mqtt5SubAck answer = atHq.subscribe(filter(filter).build());
    assertThat(answer.getReasonCodes().get(0).isError()).isTrue();
    assertThat(answer.getReasonString().orElseThrow().toString()).contains(reason);
    assertThat(device(Dialect.V3, hqPort).connected().subscribe(filter, 1)).isEqualTo(0x80);
  }
}
