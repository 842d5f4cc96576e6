package dev.sluice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowWriterTest {
  private static final Reading EVERY_KIND =
      Reading.of(
          "i",
          9007199254740993L,
          "d",
          Double.valueOf("2e23"),
          "s",
          "é \"😀\"",
          "z",
          null,
          "b",
          true,
          "@time",
          Instant.parse("2026-01-31T09:00:00.250Z"),
          "raw",
          new byte[] {1, 2},
          "n",
          Map.of("l", Arrays.asList(7.0, null)));

  private final List<String> notices = new ArrayList<>();

  /** Prints each reading as a batch of its own, flushing after each. */
  private String print(OutputFormat format, int query, Reading... readings) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RowWriter writer = format.open(out, notices::add);
    for (Reading reading : readings) {
      writer.write(query, Batch.of(List.of(reading)), 0);
      writer.flush();
    }
    return out.toString(UTF_8);
  }

  @Test
  void jsonKeepsEveryKind() throws IOException {
    assertThat(print(OutputFormat.JSON, 3, EVERY_KIND, Reading.of("other", 1)))
        .isEqualTo(
            """
            {"@query":3,"i":9007199254740993,"d":2.0E23,"s":"é \\"😀\\"","z":null,"b":true,\
            "@time":"2026-01-31T09:00:00.250Z","raw":"AQI=","n":{"l":[7.0,null]}}
            {"@query":3,"other":1}
            """);
  }

  @Test
  void theQuerysNumberReplacesAFieldOfItsName() throws IOException {
    Reading reading = Reading.of("@query", 9, "a", 1);
    assertThat(print(OutputFormat.JSON, 3, reading)).isEqualTo("{\"@query\":3,\"a\":1}\n");
    assertThat(print(OutputFormat.JSON, 0, reading)).isEqualTo("{\"@query\":9,\"a\":1}\n");
  }

  @Test
  void jsonEscapesHalfOfSurrogatePair() throws IOException {
    assertThat(print(OutputFormat.JSON, 0, Reading.of("k\uD800", "a\uD800b\uDC00")))
        .isEqualToIgnoringCase("{\"k\\uD800\":\"a\\uD800b\\uDC00\"}\n");
  }

  @Test
  void csvKeepsEveryKind() throws IOException {
    assertThat(print(OutputFormat.CSV, 3, EVERY_KIND))
        .isEqualTo(
            "@query,i,d,s,z,b,@time,raw,n\n3,9007199254740993,2.0E23,\"é \"\"😀\"\"\",,true,"
                + "2026-01-31T09:00:00.250Z,AQI=,\"{\"\"l\"\":[7.0,null]}\"\n");
  }

  @Test
  void csvKeepsFormulasTextAndNumbersNumbers() throws IOException {
    Reading reading =
        Reading.of("=a", "=1+1", "b", " +1", "c", "-x", "d", "@SUM(1)", "e", -5, "f", "\tx");
    assertThat(print(OutputFormat.CSV, 0, reading))
        .isEqualTo("'=a,b,c,d,e,f\n'=1+1,' +1,'-x,'@SUM(1),-5,'\tx\n");
  }

  @Test
  void csvLosesNoLateField() throws IOException {
    assertThat(
            print(OutputFormat.CSV, 0, Reading.of("a", 1), Reading.of("b", 2), Reading.of("a", 3)))
        .isEqualTo("a\n1\n\na,b\n,2\n3,\n");
    assertThat(notices).singleElement().asString().contains("'b'");
  }

  @Test
  void csvRowWithNoValueIsNotAnEmptyLine() throws IOException {
    assertThat(print(OutputFormat.CSV, 0, Reading.of("a", 1), Reading.of()))
        .isEqualTo("a\n1\n\"\"\n");
  }

  @Test
  void tableAlignsAndCannotDriveTheTerminal() throws IOException {
    assertThat(
            print(
                OutputFormat.TABLE,
                0,
                Reading.of("s\7", "\33[2J\n\u009B", "n", 10),
                Reading.of("s\7", "東京", "n", 5)))
        .isEqualTo(
            """
            s\\u0007             n
            -----------------  --
            \\u001b[2J\\n\\u009b  10
            東京                5
            """);
  }

  @ParameterizedTest
  @EnumSource
  void failedWriteIsAnIoException(OutputFormat format) {
    IOException full = new IOException("disk full");
    RowWriter writer =
        format.open(
            new OutputStream() {
              @Override
              public void write(int b) throws IOException {
                throw full;
              }

              @Override
              public void write(byte[] bytes, int offset, int length) throws IOException {
                throw full;
              }
            },
            notices::add);
    Batch batch = Batch.of(List.of(EVERY_KIND));
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 100_000; i++) {
                writer.write(batch, 0);
              }
            })
        .isSameAs(full);
  }
}
