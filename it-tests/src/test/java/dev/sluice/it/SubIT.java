package dev.sluice.it;

import static dev.sluice.it.Run.numbers;
import static dev.sluice.it.Site.counting;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubIT extends SharedBroker {
  @Test
  void eachLineOfAGrowingFileArrivesBeforeTheNextIsWritten() throws IOException {
    Run rows = solo.subscribe("SELECT n FROM tail");
    solo.shell("tail -f " + sandbox.write("growing.jsonl", "") + " | sluice pub tail");

    for (int n = 0; n < 3; n++) {
      Files.writeString(
          sandbox.path("growing.jsonl"), counting(n, n + 1), StandardOpenOption.APPEND);
      assertThat(rows.untilRows(n + 1).out()).isEqualTo(counting(0, n + 1));
    }
  }

  @Test
  void rowsOfAFileOfQueriesCarryTheirLineNumbers() {
    solo.publish("many", "{\"n\":7}\n{\"n\":99999}\n");
    String queries =
        IntStream.range(0, 100_000)
            .mapToObj(n -> "SELECT n FROM many WHERE n = " + n + "\r\n")
            .collect(joining("", "\uFEFF-- One for each number.\r\n\r\n", ""));

    Run answer =
        solo.sluice(
            "sub", "--file", sandbox.write("many.sql", queries), "--from=start", "--to=now");

    assertThat(answer.exits(0).out())
        .isEqualTo("{\"@query\":10,\"n\":7}\n{\"@query\":100002,\"n\":99999}\n");
  }

  @Test
  void aRangeHoldsItsStartButNotItsEndByTheReadingsOwnTimes() {
    String times =
        """
        n,t
        0,2013-07-03T23:59:59Z
        1,2013-07-04T00:00:00Z
        2,2013-07-05T00:00:00Z
        3,2013-07-04T23:59:59Z
        4,%s
        5,%s
        """
            .formatted(Instant.now().minusSeconds(7200), Instant.now().minusSeconds(60));
    solo.sluice("pub", "timed", sandbox.write("timed.csv", times), "--time", "t").exits(0);

    Run day = solo.sluice("sub", "SELECT n FROM timed", "--from=2013-07-04", "--to=2013-07-05");
    Run hour = solo.sluice("sub", "SELECT n FROM timed", "--from=1h", "--to=now", "--format=csv");

    assertThat(numbers(day.exits(0).out(), "n")).containsExactly(1, 3);
    assertThat(hour.exits(0).out().lines()).containsExactly("n", "5");
  }

  @Test
  void textBeyondAsciiSurvivesTheCLocale() {
    Run answer =
        solo.shell(
            """
            export LC_ALL=C
            printf '{"by":"Tromsø"}\\n{"by":"東京"}\\n' >'målinger.jsonl'
            sluice pub cities 'målinger.jsonl' &&
              sluice sub "SELECT * FROM cities WHERE \\"by\\" = '東京'" --from start --to now
            """);

    assertThat(answer.exits(0).out()).isEqualTo("{\"by\":\"東京\"}\n");
  }
}
