package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BadInputTest {
  private static final String CSV = "t,n\n";

  private static String good(String header, int n) {
    return header.isEmpty() ? "{\"t\":\"2026-01-01\",\"n\":" + n + "}" : "2026-01-01," + n;
  }

  static Stream<Arguments> faults() {
    int tooDeep = Values.MAX_DEPTH + 1;
    return Stream.of(
        Arguments.of(CSV, "2026-01-01,1,2", "3 cells"),
        Arguments.of(CSV, "2026-01-01", "--short-rows"),
        Arguments.of(CSV, "2026-01-01,\"1\"x", "closing quote"),
        Arguments.of(CSV, "2026-01-01,\"1", "never closed"),
        Arguments.of(CSV, "2026-02-30,oops", "no such date"),
        Arguments.of(CSV, ",1", "blank"),
        Arguments.of("", "{\"t\":\"2026-01-01\",,}", "column 19"),
        Arguments.of("", "{\"t\":\"2026-01-01\",\"n\":", "broken"),
        Arguments.of("", "{\"t\":\"2026-01", "broken"),
        Arguments.of("", "{\"t\":\"2026-01-01\"", "broken"),
        Arguments.of("", "rebooting {now}", "rebooting"),
        Arguments.of("", "23.5", "object"),
        Arguments.of("", "[INFO] started", "INFO"),
        Arguments.of("", "{\"n\":1}", "'t'"),
        Arguments.of("", "{\"t\":\"soon\"}", "'soon'"),
        Arguments.of(
            "", "{\"t\":1,\"d\":" + "[".repeat(tooDeep) + "]".repeat(tooDeep) + "}", "deeper"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void fileYieldsNothingPipeYieldsWhatCameBeforeAndSkippingYieldsTheRest(
      String header, String bad, String cause) {
    for (String ending : List.of("\n", "\r\n", "\r")) {
      String input =
          (header + String.join("\n", good(header, 1), good(header, 2), bad, good(header, 3), ""))
              .replace("\n", ending);
      String place = header.isEmpty() ? "line 3: " : "line 4: ";

      Trial file = new Trial().time("t").file(input);
      assertThat(file.fault).startsWith(place).contains(cause);
      assertThat(file.readings).isEmpty();

      Trial pipe = new Trial().time("t").pipe(input);
      assertThat(pipe.fault).isEqualTo(file.fault);
      assertThat(pipe.readings).extracting(reading -> reading.get("n")).containsExactly(1L, 2L);

      for (Trial skipping :
          List.of(
              new Trial().time("t").skipping().file(input),
              new Trial().time("t").skipping().pipe(input))) {
        assertThat(skipping.column("n")).containsExactly(1L, 2L, 3L);
        assertThat(skipping.rejected).containsExactly(bad);
        assertThat(skipping.rejectedFaults).containsExactly(file.fault);
      }
    }
  }

  @Test
  void everyLineOfLongInputIsEitherReadOrRejected() {
    Random random = new Random(2);
    for (String header : List.of(CSV, "")) {
      List<String> faults =
          faults()
              .map(Arguments::get)
              .filter(fault -> fault[0].equals(header))
              .map(fault -> (String) fault[1])
              .toList();
      StringBuilder input = new StringBuilder(header);
      List<Object> read = new ArrayList<>();
      List<String> rejected = new ArrayList<>();
      for (int n = 0; n < 30_000; n++) {
        input.append(good(header, n)).append(n % 2 == 0 ? "\n" : "\r\n");
        read.add((long) n);
        if (random.nextInt(100) == 0) {
          rejected.add(faults.get(random.nextInt(faults.size())));
          input.append(rejected.get(rejected.size() - 1)).append('\n');
        }
      }
      Trial trial = new Trial().time("t").skipping().file(input.toString());
      assertThat(trial.rejected).isEqualTo(rejected);
      assertThat(trial.column("n")).isEqualTo(read);
    }
  }

  @Test
  void brokenPrettyObjectIsSkippedWholeSoThatItsPartsAreNoReadings() {
    String broken = "{\n  \"n\": oops,\n  \"in\": [\n    {\"n\": 9}\n  ]\n}";
    Trial trial =
        new Trial().skipping().file("{\n  \"n\": 1\n}\n" + broken + "\n{\n  \"n\": 2\n}\n");
    assertThat(trial.column("n")).containsExactly(1L, 2L);
    assertThat(trial.rejected).containsExactly(broken);
  }

  @Test
  void brokenArrayCannotBeSkipped() {
    assertThat(new Trial().skipping().file("[\n{\"n\":1},\n{\"n\":,\n{\"n\":2}]").fault)
        .startsWith("line 3");
    assertThat(new Trial().file("[{\"n\":1},\n{\"n\":2}").fault).contains("cut short");
  }

  @Test
  void linesInsideQuotesAreCounted() {
    Trial trial = new Trial().skipping().file("a,b\n1,\"x\ny\"\n2,\"x\r\ny\",3\n4,z\n5\n");
    assertThat(trial.rejected).containsExactly("2,\"x\r\ny\",3", "5");
    assertThat(trial.rejectedFaults)
        .map(fault -> fault.split(":", 2)[0])
        .containsExactly("line 4", "line 7");
  }

  @Test
  void noReadingThatIsLetThroughWeighsMoreThanTheLimit() {
    for (String form :
        List.of(
            "t,s\n2026-01-01,%s\n", "{\"t\":1,\"s\":\"%s\"}", "{\"t\":1,\"s\":[{\"k\":\"%s\"}]}")) {
      Trial trial = new Trial();
      for (int length = 400; trial.fault == null; length += 10) {
        assertThat(trial.batches).allMatch(batch -> batch.weight() <= 1000);
        trial = new Trial().time("t");
        trial.maxReadingBytes = 1000;
        trial.file(form.formatted("x".repeat(length)));
      }
      assertThat(trial.fault).contains("limit of 1000");
    }
  }

  @Test
  void lateDateSettlesEarlyOnesAndWithoutOneTheFileIsRefused() {
    String early = CSV + "01/02/2026 09:00,1\n".repeat(50_000);
    assertThat(new Trial().time("t").file(early + "02/13/2026 09:00,1\n").times)
        .startsWith("2026-01-02T09:00:00Z");
    assertThat(new Trial().time("t").file(early).fault)
        .contains("01/02/2026", "--time-format \"d/M/yyyy H:mm\"");
  }

  @Test
  void misspeltColumnIsRefusedWithThoseThereAre() {
    assertThat(new Trial().time("tme").file("time,n\n1,2\n").fault)
        .contains("'tme'", "'time', 'n'");
  }

  @Test
  void otherKindsOfFileAreNamed() {
    assertThat(new Trial().file("PK\3\4\24\0".getBytes(ISO_8859_1)).fault).contains("workbook");
    assertThat(new Trial().file("\211PNG\r\n\32\n\0\0\0\rIHDR".getBytes(ISO_8859_1)).fault)
        .contains("not CSV or JSON");
  }

  @Test
  void noDamageEndsInAnythingButReadingsOrFault() {
    Random random = new Random(3);
    String alphabet = ",;\t \"'\n\r#{}[]:.-0e\\";
    List<String> seeds =
        List.of(
            "Title\nt,a,b\n,C,m\n2026-01-01,1.5,\"x\"\n2026-01-02,2,y\n",
            "{\"t\":1,\"a\":[1,{\"b\":\"x\"}]}\n{\"t\":2}\n");
    int accepted = 0;
    for (int i = 0; i < 3000; i++) {
      StringBuilder input = new StringBuilder(seeds.get(i % 2));
      for (int edits = 1 + random.nextInt(5); edits > 0; edits--) {
        int at = random.nextInt(input.length());
        input.replace(
            at, at + random.nextInt(3), "" + alphabet.charAt(random.nextInt(alphabet.length())));
      }
      Trial trial = i % 3 == 0 ? new Trial().time("t") : new Trial();
      trial.skipBadLines = random.nextBoolean();
      try {
        accepted += trial.pipe(input.toString()).fault == null ? 1 : 0;
      } catch (RuntimeException e) {
        throw new AssertionError(input.toString(), e);
      }
    }
    assertThat(accepted).isBetween(500, 2500);
  }

  @Test
  void theEarlierOfTwoLateFaultsIsNamedWhicheverThreadMeetsIt() {
    String good = "a,b\n" + "1,2\n".repeat(20_000);
    assertThat(new Trial().file(good + "1,2,3\n\"x\"y,2\n").fault).startsWith("line 20002: split");
    assertThat(new Trial().file(good + "\"x\"y,2\n1,2,3\n").fault)
        .startsWith("line 20002: a quoted");
  }
}
