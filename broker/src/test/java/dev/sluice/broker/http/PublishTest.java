package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.log.rocks.RocksStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublishTest extends OneSite {
  /** More than is kept in memory, and than is held back for the trial. */
  private static final int LARGE = 150_000;

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          application/json                  | [{"n": 0}, {"n": 1}]
          application/x-ndjson              | {"n": 0}~{"n": 1}
          application/x-www-form-urlencoded | {"n": 0}~{"n": 1}~
          application/x-www-form-urlencoded | n~0~1
          text/csv; charset="UTF-8"         | n~0~1~
          text/plain                        | n~0~1~
          """)
  void eachFormatIsStored(String type, String body) {
    Site.Reply reply = site.post(target, body.replace('~', '\n'), "Content-Type", type);

    assertThat(reply.is(200).number("stored")).isEqualTo(2);
    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 2));
  }

  @Test
  void theOptionsOfPubAreParameters() {
    String options =
        "?columns=day,hour,id,temp&delimiter=;&decimal=comma&text=id&absent=-999"
            + "&time=day&time=hour&time-format=d/M/yyyy+H:mm&zone=Europe/Oslo";
    byte[] body = "1/2/2024;3:00;7;1,5\n1/2/2024;4:00;Tromsø;-999\n".getBytes(ISO_8859_1);

    site.send("POST", target + options, body, "Content-Type", "text/csv; charset=latin1").is(200);

    assertThat(site.all("SELECT @time AS t, id, temp FROM " + stream))
        .isEqualTo(
            """
            {"t":"2024-02-01T02:00:00Z","id":"7","temp":1.5}
            {"t":"2024-02-01T03:00:00Z","id":"Tromsø","temp":null}
            """);
  }

  @Test
  void aStreamsNameMayHoldAnythingThatPubTakes() {
    site.post("/streams/bl%C3%A5%20b+r/1", "{\"n\":0}").is(200);

    assertThat(site.stored("\"blå b+r/1\"")).isEqualTo(Site.counting(0, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, LARGE})
  void gzipIsUnpacked(int count) throws IOException {
    site.send("POST", target, gzip(Site.counting(0, count)), "Content-Encoding", "gzip").is(200);

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, count));
  }

  @Test
  void aLargeChunkedBodyIsAskedForAndStoredAndLeavesNoFile() throws Exception {
    try (Wire wire = new Wire(site)) {
      wire.head("POST " + target, "Transfer-Encoding: chunked", "Expect: 100-continue");
      assertThat(wire.answer()).startsWith("HTTP/1.1 100");
      wire.sendChunked(Site.counting(0, LARGE), new SplittableRandom(1));
      assertThat(wire.answer()).contains("\"stored\":" + LARGE);
    }

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, LARGE));
    Site.await(() -> site.data.resolve("uploads").toFile().list().length == 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, LARGE})
  void aBadLineIsNamedAndNothingIsStored(int before) {
    Site.Reply reply = site.post(target, Site.counting(0, before) + "{\"n\": oops}\n{\"n\": 1}");

    assertThat(reply.is(400).says("the JSON is broken").number("line")).isEqualTo(before + 1);
    assertThat(reply.number("stored")).isZero();
    assertThat(site.stored(stream)).isEmpty();
  }

  @Test
  void badLinesCanBeSkipped() {
    Site.Reply reply = site.post(target + "?skip-bad-lines", "{\"n\":0}\n{oops}\n{\"n\":1}");

    assertThat(reply.is(200).number("skipped")).isEqualTo(1);
    assertThat(reply.body()).contains("skipped line 2");
    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10_000, LARGE})
  void aBreachOfTheDefinitionStoresNothingOfAnOrdinaryBodyAndIsCountedInALargeOne(int before) {
    site.post("/sql", "CREATE STREAM " + stream + " (n NUMBER)").is(200);

    Site.Reply reply = site.post(target, Site.counting(0, before) + "{\"n\": \"x\"}").is(400);

    int stored = (int) reply.number("stored");
    assertThat(reply.number("reading")).isEqualTo(before + 1);
    assertThat(stored == 0).isEqualTo(before < LARGE);
    site.post(target, Site.counting(stored, stored + 1)).is(200);
    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, stored + 1));
  }

  @Test
  void aBodyThatTheDiskCannotHoldIsRefusedAndMayBeSentAgain(@TempDir Path folder)
      throws IOException {
    String body = Site.counting(0, 120_000);
    try (Site own = new Site(folder, "own", Site.LIMITS)) {
      Path obstacle = Files.createFile(own.data.resolve("uploads"));

      own.post(target, body).is(507).says("send it in parts");
      own.post(target, Site.counting(0, 1)).is(200);
      Files.delete(obstacle);
      own.post(target, body).is(200);

      assertThat(own.stored(stream)).isEqualTo(Site.counting(0, 1) + body);
    }
  }

  @Test
  void eachMistakeIsRefusedByName() throws IOException {
    site.post(target + "?tiem=at", "{}").is(400).says("there is no parameter 'tiem'; try time");
    site.post(target + "?time=at&zone=Mars", "{}").is(400).says("there is no 'Mars'");
    site.post(target + "?header=one", "{}").is(400).says("'header' takes a whole number");
    site.post("/streams/_events", "{}").is(400).says("only brokers publish");
    site.post("/streams/", "{}").is(400).says("a stream's name");
    site.post(target, "a=1&b=2", "Content-Type", "application/x-www-form-urlencoded")
        .is(400)
        .says("--data-binary");
    site.post(target, "--x", "Content-Type", "multipart/form-data; boundary=x").is(415);
    site.post(target, "{}", "Content-Encoding", "br").is(415);
    site.post(target, " ".repeat((int) Site.LIMITS.bodyBytes() + 1)).is(413);
    site.send("POST", target, Arrays.copyOf(gzip(Site.counting(0, 99)), 40)).is(400).says("gzip");
    site.get(target).is(405).says("takes POST");
    site.get("/stream").is(404);

    assertThat(site.stored(stream)).isEmpty();
  }

  @Test
  void requestsSentAheadAreAnsweredInOrderEvenAfterTheSenderHasFinished() throws IOException {
    try (Wire wire = new Wire(site)) {
      for (int n = 0; n < 50; n++) {
        String body = Site.counting(n, n + 1);
        wire.head("POST " + target, "Content-Length: " + body.length()).send(body);
        wire.head("GET /missing" + n);
      }
      wire.socket.shutdownOutput();
      for (int n = 0; n < 50; n++) {
        assertThat(wire.answer()).startsWith("HTTP/1.1 200");
        assertThat(wire.answer()).contains("/missing" + n + ";");
      }
      assertThat(wire.rest()).isEmpty();
    }

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 50));
  }

  @Test
  void manyPostsLeaveTheLogOnePublisher(@TempDir Path folder) throws IOException {
    try (Site own = new Site(folder, "own", Site.LIMITS)) {
      for (int n = 0; n < 50; n++) {
        try (Wire wire = new Wire(own)) {
          assertThat(wire.head("POST " + target, "Content-Length: 7").send("{\"n\":1}").answer())
              .startsWith("HTTP/1.1 200");
        }
      }
    }

    List<byte[]> publishers = new ArrayList<>();
    try (RocksStore store = RocksStore.openExisting(folder.resolve("own"))) {
      store.scan(new byte[] {'p'}, new byte[] {'q'}, (key, value) -> publishers.add(key));
    }
    assertThat(publishers).hasSizeBetween(1, 2);
  }
}
