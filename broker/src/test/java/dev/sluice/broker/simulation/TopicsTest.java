package dev.sluice.broker.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.topic.Messages;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Reading;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What SQL makes of MQTT messages, across a link. */
class TopicsTest {
  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Devices devices = new Devices(network, "site");
  private final Desk hq = new Desk(network, "hq");

  private static List<Map<String, Object>> rows(Desk.Tap tap) {
    assertThat(tap.failure).isNull();
    return tap.rows.stream().map(Reading::asMap).toList();
  }

  private static String object(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> "\"k" + i + "\":" + i)
        .collect(joining(",", "{", "}"));
  }

  /** Each case has a topic, a payload that is wanted, one that is not, a query and its value. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tele/kiln/SENSOR | {"AM2301-2":{"Humidity":31.5},"ENERGY":{"Voltage":[0,251]}} | {"ENERGY":{"Voltage":230}} \
            | SELECT "AM2301-2".humidity AS x FROM 'tele/+/SENSOR' WHERE energy.Voltage > 250 OR ENERGY.Voltage[2] > 250 | 31.5
          z2m/cellar/drain | {"water_leak":true,"battery":55} | [{"water_leak":true}] \
            | SELECT @topic AS x FROM 'z2m/#' WHERE water_leak = true AND battery > 50 | z2m/cellar/drain
          plug7/events/rpc | {"src":"plug7","params":{"em:1":{"current":7.25}}} | {"params":{"em:1":{"current":null}}} \
            | SELECT params."em:1".current AS x FROM '+/events/rpc' WHERE params."em:1".current > 6 | 7.25
          v3/bees@eu/devices/hive-3/up | {"ids":{"id":"hive-3"},"up":{"settings":{"hz":"868100000"}}} | {"up":{"settings":{"hz":868100000}}} \
            | SELECT @topic[4] AS x FROM 'v3/+/devices/+/up' WHERE up.settings.hz = '868100000' DEDUP BY ids.id, up.f_cnt WITHIN 1 HOUR | hive-3
          application/9/device/0011/event/up | {"object":{"gear":2.0},"rxInfo":[{"snr":-4},{"snr":9}]} | {"object":{"gear":2},"rxInfo":[]} \
            | SELECT rxInfo[1].snr AS x FROM 'application/+/device/+/event/up' WHERE object.gear = 2 AND rxInfo[*].snr > 0 | -4
          owntracks/kim/van | {"_type":"location","tid":"kv","lat":59.9101,"lon":10.7502} | {"_type":"lwt"} \
            | SELECT tid AS x FROM 'owntracks/+/+' WHERE ST_DWithin(lon, lat, 10.75, 59.91, 100) AND _type <> '' | kv
          shed/sensor/rain_today/state | 26.5 | unavailable \
            | SELECT @payload AS x FROM '+/sensor/+/state' WHERE @topic[3] LIKE 'rain%' AND @payload > 25 | 26.5
          shed/switch/fan/state | "ON" | on | SELECT @topic[1] AS x FROM '+/switch/#' WHERE @payload = 'ON' | shed
          senml/lift | [{"n":"load","v":410},{"n":"door","vb":true}] | [{"v":1},{"vb":false}] \
            | SELECT @payload[1].v AS x FROM 'senml/+' WHERE @payload[*].vb = true | 410
          q/a | {"@topic":"mine"} | {} | SELECT "@topic" AS x FROM 'q/+' WHERE @topic = 'q/a' AND "@topic" <> '' | mine
          $SYS/up | 1 | 2 | SELECT @origin AS x FROM '$SYS/#' WHERE @payload = 1 AND @id <> '' AND @time IS NOT NULL | site
          """)
  void eachShapeOfPayloadAnswersLiveAndReplayed(
      String topic, String wanted, String unwanted, String sql, String value) {
    Desk.Tap live = hq.watch(sql);
    devices.send(topic, unwanted).send(topic, wanted).send("other/" + topic, wanted).deliver();

    assertThat(live.column("x")).map(String::valueOf).containsExactly(value);
    assertThat(rows(hq.query(sql))).isEqualTo(rows(live));
  }

  @Test
  void binaryPayloadsAreBytesAndCanBeCounted() {
    byte[] binary = HexFormat.of().parseHex("0897ff001800");
    devices.send("spBv1.0/g/NDATA/n1", binary).send("spBv1.0/g/NDATA/n1", binary).deliver();

    assertThat(hq.query("SELECT @payload, seq FROM 'spBv1.0/#'").column("@payload"))
        .containsExactly(binary, binary);
    String sql =
        "SELECT @topic[4] AS node, count(*) AS n FROM 'spBv1.0/+/NDATA/+'"
            + " WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY @topic[4]";
    assertThat(rows(hq.query(sql)))
        .singleElement()
        .satisfies(row -> assertThat(row).containsEntry("node", "n1").containsEntry("n", 2L));
  }

  @ParameterizedTest
  @CsvSource({
    "SELECT * FROM '#'",
    "SELECT * FROM '#' DEDUP BY @topic WITHIN 1 HOUR",
    "SELECT a.* FROM '#' a JOIN '#' b WITHIN 1 HOUR ON a.@topic = b.@topic"
  })
  void starIsTheFieldsOfAnObjectAndNothingOfTheEnvelope(String sql) {
    devices.send("a", "{\"v\":{\"w\":[1]},\"@topic\":2}").send("b", "7").send("$c", "{}").deliver();

    assertThat(rows(hq.query(sql)))
        .containsExactly(Map.of("v", Map.of("w", List.of(1L)), "@topic", 2L), Map.of());
  }

  @Test
  void theServersOwnColumnsCrossWhenNamed() {
    devices.send("a/b", "{ \"v\" : 1.50 }").deliver();

    Reading row = hq.query("SELECT *, @raw, @mqtt_qos FROM 'a/b'").rows.get(0);
    assertThat(row.fields()).containsExactlyInAnyOrder("v", "@raw", "@mqtt_qos");
    assertThat((byte[]) row.get("@raw")).asString().isEqualTo("{ \"v\" : 1.50 }");
    assertThat(row.get("@mqtt_qos")).isEqualTo(1L);
  }

  @Test
  void oddPayloadsHoldUpNoQuery() {
    List<String> queries =
        List.of(
            "SELECT * FROM 'odd/#'",
            "SELECT *, @payload, @raw FROM 'odd/#'",
            "SELECT k19999, v FROM 'odd/#'");
    List<Desk.Tap> live = queries.stream().map(hq::watch).toList();
    for (int i = 0; i < 1000; i++) {
      devices.send("odd/sparse", object(10 * i, 10 * i + 10));
    }
    List<String> odd =
        List.of(
            "",
            object(0, 20_000),
            object(0, 60_000),
            "[".repeat(64) + "]".repeat(64),
            "{\"w\":".repeat(64) + "1" + "}".repeat(64),
            "[".repeat(500_000),
            "[" + "[],".repeat(32_000) + "[]]",
            object(0, 360).replaceAll(":\\d+", ":" + "{\"w\":".repeat(60) + "1" + "}".repeat(60)),
            "{\"w\":" + object(0, 32_000) + "}",
            "{\"\":\"\\ud800\",\"\\udc00\":1}",
            "{\"v\":\"the last\"}");
    odd.forEach(payload -> devices.send("odd/one", payload));
    devices.deliver();

    for (int i = 0; i < queries.size(); i++) {
      for (Desk.Tap tap : List.of(live.get(i), hq.query(queries.get(i)))) {
        assertThat(tap.failure).isNull();
        assertThat(tap.column("v")).hasSize(1000 + odd.size()).endsWith("the last");
      }
    }
    assertThat(live.get(0).rows.get(999).asMap()).hasSize(10).containsEntry("k9990", 9990L);
    assertThat(live.get(2).column("k19999")).containsOnlyOnce(19_999L);
  }

  @Test
  void noClientCanPublishMessagesByTheStreamsNameEvenAfterARestart() {
    devices.send("a/b", "1").deliver();
    devices.site.crash(true);
    devices.site.start();

    Desk site = new Desk(network, "site");
    Desk forger = new Desk(network, "site");
    // The SDK refuses the name itself, so it is put in on the way.
    forger.client.cable.rewrite =
        message -> {
          Frame.Builder frame = message.frame().toBuilder();
          if (frame.hasPublish()) {
            frame.getPublishBuilder().setStream(Messages.STREAM);
          }
          return new Message(frame.build(), message.batches());
        };
    assertThat(forger.publish("s", Reading.of("v", 1)).failure().toString())
        .contains("kept for messages");
    assertThat(site.publish("s", Reading.of(Messages.QOS, 1)).failure()).isPresent();
    assertThat(site.query("SELECT @payload FROM '#'").rows).hasSize(1);
  }

  @Test
  void theQuotesAloneTellATopicFromAStreamOfItsName() {
    new Desk(network, "site").publish("plant/line", Reading.of("v", "stream"));
    devices.send("plant/line", "{\"v\":\"topic\"}").deliver();

    assertThat(hq.query("SELECT v FROM \"plant/line\"").column("v")).containsExactly("stream");
    assertThat(hq.query("SELECT v FROM 'plant/line'").column("v")).containsExactly("topic");
    assertThat(hq.query("SELECT v FROM 'plant/line'").notices)
        .singleElement()
        .asString()
        .endsWith("write \"plant/line\"");
    assertThat(hq.query("SELECT v FROM 'plant/+'").column("v")).containsExactly("topic");
  }

  @Test
  void noticesSpeakOfTheTopicsThatTheQueryReads() {
    assertThat(hq.query("SELECT * FROM 'a/#'").notices)
        .containsExactly("no broker in reach has had an MQTT message");
    devices.send("a/1", "{\"temp\":1}").send("b/1", "{\"tmep\":1}").send("c/1", "ON").deliver();

    assertThat(hq.query("SELECT *, TEMP, @payload FROM 'a/#'").notices).isEmpty();
    assertThat(hq.query("SELECT * FROM 'b/#'").notices).isEmpty();
    assertThat(hq.query("SELECT tmep FROM 'a/#'").notices)
        .containsExactly(
            "none of the latest messages on 'a/#' has a field 'tmep'; the nearest is 'temp'");
    assertThat(hq.query("SELECT * FROM 'c/+'").notices)
        .singleElement()
        .asString()
        .endsWith("use @payload");
    assertThat(hq.query("SELECT * FROM c").notices)
        .singleElement()
        .asString()
        .endsWith("write it in single quotes");
  }
}
