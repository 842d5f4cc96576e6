package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.FieldFilter;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadReaderTest {
  private static final PayloadReader READER = new PayloadReader();

  private static Map<String, Object> read(byte[] payload, FieldFilter wanted) {
    BatchBuilder builder = new BatchBuilder();
    READER.read(payload, wanted, builder);
    builder.endRow();
    return new HashMap<>(builder.build().reading(0).asMap());
  }

  private static Map<String, Object> fields(String payload) {
    return read(payload.getBytes(UTF_8), name -> !Envelope.has(name));
  }

  private static Object value(String payload) {
    return read(payload.getBytes(UTF_8), Envelope.PAYLOAD::equals).get(Envelope.PAYLOAD);
  }

  private static String keys(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "\"k" + i + "\":1")
        .collect(joining(",", "{", "}"));
  }

  @Test
  void theNamesOfTheWidestPayloadAreLookedUpOnce() {
    PayloadReader reader = new PayloadReader();
    byte[] payload = keys(Reading.MAX_FIELDS).getBytes(UTF_8);
    List<String> asked = new ArrayList<>();
    FieldFilter none = name -> !asked.add(name);
    reader.read(payload, none, new BatchBuilder());
    asked.clear();
    reader.read(payload, none, new BatchBuilder());
    assertThat(asked).containsExactly(Envelope.PAYLOAD);
  }

  @Test
  void jsonIsItsValue() {
    assertThat(value(" -18.5\n")).isEqualTo(-18.5);
    assertThat(value("9007199254740993")).isEqualTo(9007199254740993L);
    assertThat(value("\"on\"")).isEqualTo("on");
    assertThat(value("false")).isEqualTo(false);
    assertThat(value("null")).isNull();
    assertThat(value("[1,{\"v\":2}]")).isEqualTo(List.of(1L, Map.of("v", 2L)));
    assertThat(value("\uFEFF{\"v\":2}")).isEqualTo(Map.of("v", 2L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " ",
        "ON",
        "nan",
        "NaN",
        "-Infinity",
        "None",
        "007",
        "1 2",
        "12abc",
        "-",
        "1e999",
        "2026-03-02",
        "123456789012345678901234567890",
        "{\"v\":1} x",
        "{\"v\":1}{}",
        "{\"v\":1",
        "{'v':1}",
        "[1,]",
        "true story",
        "blåbær"
      })
  void anyOtherUtf8IsTextWithNoFields(String payload) {
    assertThat(value(payload)).isEqualTo(payload);
    assertThat(fields(payload)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0890ff00", "7b2276223a22c0af227d", "7b2276223a22eda080227d", "31e282"})
  void whatIsNotUtf8IsBytes(String hex) {
    byte[] payload = HexFormat.of().parseHex(hex);

    assertThat(read(payload, name -> true)).isEqualTo(Map.of(Envelope.PAYLOAD, payload));
  }

  @Test
  void oddMembersAreReadAsInFiles() {
    assertThat(fields("{\"v\":1,\"v\":2,\"n\":NaN,\"big\":1e999,\"@topic\":3,\"\uFDD0topic\":4}"))
        .containsOnlyKeys("v", "n", "big", "@topic")
        .containsEntry("v", 2L)
        .containsEntry("n", null)
        .containsEntry("big", "1e999");
  }

  @Test
  void jsonPastALimitIsText() {
    assertThat(fields(keys(Reading.MAX_FIELDS))).hasSize(Reading.MAX_FIELDS);
    for (String payload :
        List.of(
            keys(Reading.MAX_FIELDS + 1),
            "{\"v\":1,\"w\":" + "[".repeat(64) + "]".repeat(64) + "}",
            "{\"v\":1,\"w\":[" + "0,".repeat(1 << 16) + "0]}",
            "{\"v\":1,\"w\":" + "9".repeat(5000) + "}",
            "[".repeat(100_000))) {
      assertThat(read(payload.getBytes(UTF_8), "v"::equals)).isEmpty();
      assertThat(value(payload)).isEqualTo(payload);
    }
  }

  @Test
  void aFieldIsTheSameWhateverElseIsWantedOrCameBefore() {
    byte[] whole =
        "{\"s\":\"x\\u00e9\\n\",\"v\":-1.5e3,\"o\":{\"l\":[true,null,\"é\",10]},\"z\":0}"
            .getBytes(UTF_8);
    byte[] damage = "{}[]\":,\\ \t0-.eEuN\0".getBytes(UTF_8);
    SplittableRandom random = new SplittableRandom(1);
    int readable = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] payload = whole.clone();
      for (int faults = random.nextInt(3); faults > 0; faults--) {
        payload[random.nextInt(payload.length)] = damage[random.nextInt(damage.length)];
      }
      Map<String, Object> all = read(payload, name -> true);
      for (String wanted : List.of("s", "v", "o", "z")) {
        assertThat(read(payload, wanted::equals).get(wanted))
            .as(() -> new String(payload, UTF_8))
            .isEqualTo(all.get(wanted));
      }
      readable += all.size() > 1 ? 1 : 0;
    }
    assertThat(readable).isBetween(7000, 15_000);
  }
}
