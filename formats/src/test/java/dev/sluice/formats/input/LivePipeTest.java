package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test waits for a reading while the pipe is still open. */
class LivePipeTest {
  private final Trial trial = new Trial();
  private Pipe pipe;
  private CompletableFuture<Trial> reading;

  private void write(String text) throws IOException {
    if (pipe == null) {
      pipe = Pipe.open();
      reading =
          CompletableFuture.supplyAsync(
              () -> trial.pipe(Channels.newInputStream(pipe.source())),
              run -> new Thread(run).start());
    }
    pipe.sink().write(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  private Reading send(String text) throws Exception {
    write(text);
    return trial.readings.poll(10, SECONDS);
  }

  @AfterEach
  void end() throws Exception {
    pipe.sink().close();
    reading.get(10, SECONDS);
    pipe.source().close();
  }

  @Test
  void jsonIsYieldedAtOnceEvenIfHalfOfTheNextFollows() throws Exception {
    assertThat(send("{\"a\":1}\n{\"b\":2,")).isEqualTo(Reading.of("a", 1));
    assertThat(send("\"c\":3}\n")).isEqualTo(Reading.of("b", 2, "c", 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void csvIsYieldedAtOnce(String ending) throws Exception {
    assertThat(send("door,state" + ending + "front,\"open\"" + ending))
        .isEqualTo(Reading.of("door", "front", "state", "open"));
    assertThat(send("back,shut" + ending)).isEqualTo(Reading.of("door", "back", "state", "shut"));
  }

  @Test
  void theFirstRowBeyondAsciiIsYieldedAtOnce() throws Exception {
    assertThat(send("site,n\nOslo,1\n")).isEqualTo(Reading.of("site", "Oslo", "n", 1));
    assertThat(send("Tromsø,2\n")).isEqualTo(Reading.of("site", "Tromsø", "n", 2));
    assertThat(send("Bodø,3\n")).isEqualTo(Reading.of("site", "Bodø", "n", 3));
  }

  @Test
  void theFirstObjectBeyondAsciiIsYieldedAtOnce() throws Exception {
    assertThat(send("{\"unit\":\"K\"}\n")).isEqualTo(Reading.of("unit", "K"));
    assertThat(send("{\"unit\":\"°C\"}\n")).isEqualTo(Reading.of("unit", "°C"));
  }

  @Test
  void titlesAndUnitsThatComeSlowlyAreWaitedOut() throws Exception {
    for (String line : new String[] {"Cold room\n", "site;temp\n", ";°C\n"}) {
      write(line);
      Thread.sleep(150);
    }
    assertThat(send("north;3,5\n")).isEqualTo(Reading.of("site", "north", "temp", 3.5));
  }

  @Test
  void firstValueTypesColumnAndMisfitIsKeptAsTextWithNotice() throws Exception {
    assertThat(send("n;v\n1;NA\n")).isEqualTo(Reading.of("n", 1));
    assertThat(send("2,5;7\n")).isEqualTo(Reading.of("n", 2.5, "v", 7));
    assertThat(send("3;007\n")).isEqualTo(Reading.of("n", 3, "v", "007"));
    assertThat(send("4;8\n")).isEqualTo(Reading.of("n", 4, "v", 8));
    assertThat(trial.notices).singleElement().asString().contains("line 4", "'007'", "--text");
  }

  @Test
  void numbersInColumnThatBeganAsTextDrawNotice() throws Exception {
    assertThat(send("n,v\n1,warming\n")).isEqualTo(Reading.of("n", 1, "v", "warming"));
    assertThat(send("2,3.5\n")).isEqualTo(Reading.of("n", 2, "v", "3.5"));
    assertThat(trial.notices).singleElement().asString().contains("'warming'", "--absent");
  }

  @Test
  void badLineIsSkippedWithoutHoldingUpTheNext() throws Exception {
    trial.skipping();
    assertThat(send("{\"a\":1}\n{oops\n")).isEqualTo(Reading.of("a", 1));
    assertThat(send("{\"a\":2}\n")).isEqualTo(Reading.of("a", 2));
    assertThat(trial.rejected).containsExactly("{oops");
  }

  @Test
  void dateThatCouldBeTwoStopsThePipe() throws Exception {
    trial.time("t");
    assertThat(send("t,n\n01/01/2026,1\n")).isNotNull();
    write("02/01/2026,2\n");
    assertThat(reading.get(10, SECONDS).fault).contains("line 3", "--time-format");
  }
}
