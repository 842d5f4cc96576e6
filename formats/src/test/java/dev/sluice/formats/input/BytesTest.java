package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BytesTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "windows-1252"})
  void usualEncodingsAreDetectedPlainOrGzipped(String encoding) throws IOException {
    for (String text : List.of("°C,cost\n3,€5\n", "{\"°C\":3,\"cost\":\"€5\"}\n")) {
      byte[] bytes = text.getBytes(Charset.forName(encoding));
      for (byte[] content : List.of(bytes, gzip(bytes))) {
        Trial trial = new Trial().file(content);
        assertThat(trial.accepted()).containsExactly(Reading.of("°C", 3, "cost", "€5"));
        assertThat(trial.notices).hasSize(encoding.startsWith("windows") ? 1 : 0);
      }
    }
  }

  @Test
  void firstByteBeyondAsciiSettlesTheEncodingHoweverLateItComes() {
    for (String line : List.of("1,%s\n", "{\"v\":\"%s\"}\n")) {
      String first = line.startsWith("{") ? "" : "n,v\n";
      String text = first + line.formatted("a").repeat(99_998) + line.formatted("é");
      for (Charset charset : List.of(UTF_8, ISO_8859_1)) {
        byte[] bytes = text.getBytes(charset);
        assertThat(new Trial().file(bytes).column("v")).hasSize(99_999).endsWith("é");
        assertThat(new Trial().pipe(new ByteArrayInputStream(bytes)).column("v")).endsWith("é");
      }
    }
  }

  @Test
  void lateByteOfAnotherEncodingIsRefusedByLineUntilThatIsNamed() {
    for (String line : List.of("1,%s\n", "{\"v\":\"%s\"}\n")) {
      String first = line.startsWith("{") ? line.formatted("a") : "n,v\n";
      // In ISO 8859-1, these two letters are the bytes that UTF-8 has for one.
      String start = first + line.formatted("Ã©");
      byte[] bytes =
          (start + line.formatted("a").repeat(99_997) + line.formatted("é")).getBytes(ISO_8859_1);
      assertThat(new Trial().file(bytes).fault).contains("line 100000", "--encoding");
      Trial named = new Trial();
      named.encoding = ISO_8859_1;
      assertThat(named.file(bytes).column("v")).endsWith("é");
    }
  }

  @Test
  void gzipThatIsCutShortIsRefused() throws IOException {
    byte[] whole = gzip(("n\n" + "1\n".repeat(1000)).getBytes(UTF_8));
    for (int length : List.of(5, 20, whole.length - 1)) {
      Trial trial = new Trial().file(Arrays.copyOf(whole, length));
      assertThat(trial.fault).contains("gzip");
      assertThat(trial.readings).isEmpty();
    }
  }

  @Test
  void pauseBetweenGzipMembersIsNotTheEnd() throws IOException {
    var pipe =
        new SequenceInputStream(
            new ByteArrayInputStream(gzip("n\n1\n".getBytes(UTF_8))),
            new ByteArrayInputStream(gzip("2\n".getBytes(UTF_8))));
    assertThat(new Trial().pipe(pipe).column("n")).containsExactly(1L, 2L);
  }

  @Test
  void linesAddedAfterTheSurveyAreLeftForNextTime(@TempDir Path folder) throws IOException {
    Path log = Files.writeString(folder.resolve("log.csv"), "n\n1\n");
    List<Reading> readings = new ArrayList<>();
    Input.read(
        log,
        new Trial().options(),
        new InputListener() {
          @Override
          public void dialect(Dialect dialect) {
            try {
              Files.writeString(log, "half a li", StandardOpenOption.APPEND);
            } catch (IOException e) {
              throw new AssertionError(e);
            }
          }

          @Override
          public void readings(Batch batch) {
            readings.addAll(batch.readings());
          }
        });
    assertThat(readings).containsExactly(Reading.of("n", 1));
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
