package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only wanted topics and fields cross a link, and only wanted payloads are read, once. */
class TopicCostTest {
  private static final int MESSAGES = 1000;
  private static final int NOISE_BYTES = 100;

  private final Simulation network = Simulation.chain(Simulation.ROOMY, "site", "hq");
  private final Devices devices = new Devices(network, "site").send("first", "").flush();
  private final Desk hq = new Desk(network, "hq");

  /** Sends messages that no compressor can shrink, and returns the bytes that crossed. */
  private long bytesFor(String topic) {
    network.timeline.runFor(Duration.ofSeconds(3));
    byte[] noise = new byte[NOISE_BYTES];
    return network.bytesDuring(
        () -> {
          for (int n = 0; n < MESSAGES; n++) {
            network.timeline.random.nextBytes(noise);
            devices.send(
                topic,
                "{\"n\":%1$d,\"noise\":\"%2$s\",\"up\":[{\"n\":%1$d,\"noise\":\"%2$s\"}]}"
                    .formatted(n, HexFormat.of().formatHex(noise)));
          }
          devices.deliver();
        });
  }

  private long payloadsRead() {
    return devices.site.counter("payloads_read");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT n FROM 'a/+'",
        "SELECT up[1].n FROM 'a/+'",
        "SELECT @payload.n FROM 'a/+'",
        "SELECT @payload.up[1].n FROM 'a/+' DEDUP BY @payload.n WITHIN 1 HOUR",
        "SELECT x.up[1].n FROM 'a/+' x JOIN 'a/b' y WITHIN 1 HOUR ON x.n = y.@payload.n",
        "SELECT max(n) FROM 'a/+' WINDOW TUMBLING (SIZE 1 SECOND)",
        "SELECT n FROM 'a/+' DEDUP BY n WITHIN 1 HOUR",
        "SELECT x.n FROM 'a/+' x JOIN 'a/b' y WITHIN 1 HOUR ON x.n = y.n"
      })
  void otherTopicsAndOtherFieldsStayAtTheSite(String sql) {
    Desk.Tap tap = hq.watch(sql);

    assertThat(bytesFor("a/b/c")).isLessThan(1000);
    assertThat(payloadsRead()).isZero();
    assertThat(bytesFor("a/b")).isLessThan(MESSAGES * NOISE_BYTES / 10);
    assertThat(tap.rows).isNotEmpty();
  }

  @Test
  void thePayloadCrossesWhenAskedForAndIsReadOnlyWhileItIs() {
    hq.watch("SELECT @raw FROM 'a/#'");
    assertThat(bytesFor("a/b")).isGreaterThan(MESSAGES * NOISE_BYTES);
    assertThat(payloadsRead()).isZero();

    List<Desk> desks =
        List.of(new Desk(network, "hq"), new Desk(network, "site"), new Desk(network, "site"));
    List<Desk.Tap> taps = desks.stream().map(desk -> desk.watch("SELECT n FROM 'a/b'")).toList();
    bytesFor("a/b");
    assertThat(taps)
        .allSatisfy(tap -> assertThat(tap.column("n")).hasSize(MESSAGES).endsWith(999L));
    assertThat(payloadsRead()).isEqualTo(MESSAGES);

    desks.forEach(desk -> desk.client.kill());
    bytesFor("a/b");
    assertThat(payloadsRead()).isEqualTo(MESSAGES);
  }

  @Test
  void aFlowOfAWiderFilterServesANarrowerOne() {
    hq.watch("SELECT n FROM 'a/#'");
    Plan plan =
        hq.ask(Request.newBuilder().setExplain("SELECT n FROM 'a/b' WHERE n > 5")).getPlan();
    Desk.Tap narrow = hq.watch("SELECT n FROM 'a/b' WHERE n > 5");
    bytesFor("a/b");

    assertThat(plan.getStream()).isEqualTo("a/b");
    assertThat(plan.getOrigins(0).getHops(0).getAction()).isEqualTo(Plan.Hop.Action.SHARE);
    assertThat(narrow.rows).hasSize(MESSAGES - 6);
    assertThat(devices.site.status().getFlowsList())
        .singleElement()
        .returns("topic 'a/#'", Status.Flow::getCover)
        .returns("n, @topic", Status.Flow::getFields)
        .returns((long) MESSAGES, Status.Flow::getReadingsSent);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
    'tele/+/SENSOR' WHERE n > 5     | topic 'tele/+/SENSOR' AND n > 5
    'a/b'                           | topic 'a/b'
    '#'                             | topic '#'
    '+//x/#'                        | topic '+//x/#'
    'a/+' WHERE @topic[2] = 'it''s' | topic 'a/it''s'
    'a/+' WHERE @topic[2] <> 'b'    | topic 'a/+' AND @topic[2] <> 'b'
    'a/+' WHERE n > 5 OR n = 1      | topic 'a/+' AND (n > 5 OR n = 1)
    """)
  void aPlanShowsATopicFilterAsAFilter(String source, String shown) {
    bytesFor("a/b");
    Plan plan = hq.ask(Request.newBuilder().setExplain("SELECT n FROM " + source)).getPlan();

    assertThat(plan.getFilter()).isEqualTo(shown);
    assertThat(plan.getOrigins(0).getHops(0).getAdded()).isEqualTo(shown);
  }

  @Test
  void manyQueriesOnTheirOwnTopicsEachGetTheirOwn() {
    int count = 3000;
    List<Desk.Tap> taps = new ArrayList<>();
    IntConsumer watch =
        i ->
            taps.add(
                hq.watch("SELECT n FROM 'dev/%d/%s'".formatted(2 * i, i % 2 == 0 ? "up" : "+")));
    long bytes = network.bytesDuring(() -> IntStream.range(0, count).forEach(watch));
    assertThat(bytes / count).as("what one more query costs the link").isLessThan(600);
    IntStream.range(0, 2 * count)
        .forEach(i -> devices.send("dev/" + i + "/up", "{\"n\":" + i + "}"));
    devices.deliver();

    for (int i = 0; i < count; i++) {
      assertThat(taps.get(i).column("n")).containsExactly(2L * i);
    }
    assertThat(devices.site.status().getFlowsList())
        .singleElement()
        .returns((long) count, Status.Flow::getReadingsSent);
  }
}
