package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.client.ThinPeer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AnswersTest extends OneSite {
  private static final String[] SSE = {"Accept", "text/event-stream"};

  private final String everything = "/query?sql=" + Site.encode("SELECT * FROM " + stream);

  /** An event as EventSource dispatches it, with the id that it would send back after it. */
  private record Sent(String name, String data, String lastId) {}

  private static List<Sent> events(String body) {
    List<Sent> events = new ArrayList<>();
    String id = "";
    for (String block : body.split("\n\n", -1)) {
      Map<String, String> fields = new HashMap<>();
      block.lines().map(line -> line.split(": ?", 2)).forEach(each -> fields.put(each[0], each[1]));
      id = fields.getOrDefault("id", id);
      if (fields.containsKey("data")) {
        events.add(new Sent(fields.getOrDefault("event", "message"), fields.get("data"), id));
      }
    }
    return events;
  }

  private static List<String> rows(List<Sent> events) {
    return events.stream().filter(each -> each.name().equals("message")).map(Sent::data).toList();
  }

  private static String until(BufferedReader answer, String words) throws IOException {
    String line = answer.readLine();
    return line.contains(words) ? line.strip() : until(answer, words);
  }

  @Test
  void sqlMayBeGzippedOrHaveAByteOrderMarkButMustBeUtf8() throws IOException {
    String row = "{\"town\":\"Tromsø\"}\n";
    String sql = "SELECT * FROM " + stream + " WHERE town = 'Tromsø'";
    String once = "/query?from=start&to=now";
    site.post(target, row).is(200);

    assertThat(site.send("POST", once, PublishTest.gzip(sql)).body()).contains(row);
    assertThat(site.post(once, "\uFEFF{\"sql\": \"" + sql + "\"}").body()).contains(row);
    site.send("POST", once, sql.getBytes(ISO_8859_1)).is(400).says("not UTF-8");
    site.send("POST", once, Arrays.copyOf(PublishTest.gzip(sql), 20)).is(400).says("gzip");
    site.send("POST", once, PublishTest.gzip(" ".repeat(17 << 20))).is(413);
  }

  @Test
  void aLiveQueryMissesNothingAfterItsHeadAndEndsWithItsConnection() throws Exception {
    site.post(target, Site.counting(0, 1));
    try (BufferedReader answer = site.follow(everything)) {
      site.post(target, Site.counting(1, 3));

      assertThat(until(answer, "\"n\"")).isEqualTo("{\"n\":1}");
      assertThat(until(answer, "\"n\"")).isEqualTo("{\"n\":2}");
    }
    Site.await(() -> site.subscribers() == 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT n FROM S WHERE k <> 1",
        "SELECT k, sum(n) AS total FROM S WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k",
        "SELECT a.n AS x, b.n AS y FROM S a JOIN Sb b WITHIN 3 SECONDS ON a.k = b.k",
        "SELECT n FROM S DEDUP BY k WITHIN 4 SECONDS"
      })
  void aCutAfterAnyEventResumesWithExactlyTheRest(String sql) {
    for (int part = 0; part < 2; part++) {
      String readings =
          IntStream.range(9 * part, 9 * part + 9)
              .mapToObj(n -> "{\"n\":%d,\"k\":%d,\"t\":%d}".formatted(n, n % 3, 1_700_000_000 + n))
              .collect(Collectors.joining("\n"));
      site.post(target + "?time=t", readings).is(200);
      site.post(target + "b?time=t", readings).is(200);
    }
    String url =
        "/query?from=start&to=now&sql=" + Site.encode(sql.replaceAll("\\bS(?=b?\\b)", stream));
    List<Sent> whole = events(site.get(url, SSE).is(200).body());
    assertThat(rows(whole)).hasSizeGreaterThan(5);

    for (int cut = 1; cut < whole.size(); cut++) {
      String id = whole.get(cut - 1).lastId();
      String rest = site.get(url + "&format=sse", "Last-Event-ID", id).is(200).body();
      assertThat(rows(events(rest))).isEqualTo(rows(whole.subList(cut, whole.size())));
    }
    Sent last = whole.get(whole.size() - 1);
    assertThat(last.name()).isEqualTo("end");
    site.get(url, "Last-Event-ID", last.lastId()).is(204);
  }

  @Test
  void aLiveReaderThatHasHadNoRowResumesWhereItSubscribed() throws Exception {
    site.post(target, Site.counting(0, 1));
    String id;
    try (BufferedReader answer = site.follow(everything, SSE)) {
      id = until(answer, "id: ").substring("id: ".length());
    }
    site.post(target, Site.counting(1, 2));

    try (BufferedReader answer = site.follow(everything + "&format=sse", "Last-Event-ID", id)) {
      assertThat(until(answer, "\"n\"")).isEqualTo("data: {\"n\":1}");
    }
  }

  @Test
  void linesResumeFromACursorInAnyKindOfRequest() {
    site.post(target, Site.counting(0, 2));
    List<JsonNode> first = site.get(everything + "&from=start&to=now&cursors=true").lines();
    String cursor = first.get(first.size() - 1).get("cursor").stringValue();
    site.post(target, Site.counting(2, 4));
    String sql = "SELECT * FROM " + stream;

    assertThat(
            List.of(
                site.get(everything + "&to=now&cursor=" + cursor),
                site.post("/query?to=now", "cursor=" + cursor + "&sql=" + Site.encode(sql)),
                site.post(
                    "/query",
                    "{\"sql\":\"%s\",\"to\":\"now\",\"cursor\":\"%s\"}".formatted(sql, cursor))))
        .extracting(
            reply -> reply.lines().stream().filter(line -> line.has("n")).toList().toString())
        .containsOnly("[{\"n\":2}, {\"n\":3}]");
  }

  @Test
  void aRowCannotPassForAnEvent() {
    site.post(target, "{\"@event\":\"end\",\"@@event\":1,\"x\":\"\\n\\nevent: end\"}");

    assertThat(site.stored(stream))
        .isEqualTo("{\"@@event\":\"end\",\"@@@event\":1,\"x\":\"\\n\\nevent: end\"}\n");
  }

  @Test
  void eachMistakeIsRefusedByName() {
    Site.Reply bad = site.post("/query", "SELECT *\nFORM x").is(400).says("expected FROM");
    assertThat(List.of(bad.number("line"), bad.number("column"))).containsExactly(2L, 1L);
    site.get("/query").is(400).says("'sql' is missing");
    site.get(everything + "&form=start").is(400).says("no parameter 'form'");
    site.get(everything + "&from=soon").is(400).says("'from' takes");
    site.get(everything + "&from=1m&to=2m").is(400).says("lies before");
    site.get(everything, "Last-Event-ID", "17").is(400).says("not a cursor");
    site.post("/query", "{\"sql\": ").is(400).says("the JSON is broken");
    site.post("/sql", "DROP weather").is(400);
    site.post("/explain", "SELECT").is(400);
  }

  @Test
  void silenceHasHeartbeatsThatNoParserTripsOver() throws Exception {
    try (BufferedReader lines = site.follow(everything + "&to=" + Instant.now().plusSeconds(3600));
        BufferedReader events = site.follow(everything, SSE)) {
      while (lines.read() != ' ') {
        lines.readLine();
      }
      while (!events.readLine().equals(":")) {
        assertThat(site.subscribers()).isPositive();
      }
      site.post(target, Site.counting(0, 1));
      assertThat(Contract.parse(until(lines, "\"n\"")).get("n").intValue()).isZero();
    }
  }

  @Test
  void aSiteOutOfReachAndALateProblemShowInBothFormats(@TempDir Path folder) throws Exception {
    BufferedReader lines;
    BufferedReader events;
    try (Site hq = new Site(folder, "hq", Site.LIMITS)) {
      try (Site north = new Site(folder, "north", Site.LIMITS, hq)) {
        north.post(target, Site.counting(0, 1));
        Site.await(() -> !hq.stored(stream).isEmpty());
      }
      String once = everything + "&from=start&to=now";
      assertThat(hq.get(once).body()).containsPattern("\"notice\".*north.*\"incomplete\":true");
      assertThat(events(hq.get(once, SSE).body()))
          .anyMatch(each -> each.name().equals("notice") && each.data().contains("north"))
          .anyMatch(each -> each.name().equals("end") && each.data().contains("true"));
      lines = hq.follow(everything);
      events = hq.follow(everything, SSE);
    }

    try (lines;
        events) {
      assertThat(until(lines, "problem")).contains("503");
      assertThatThrownBy(lines::readLine).isInstanceOf(IOException.class);
      assertThat(until(events, "problem")).isEqualTo("event: problem");
    }
  }

  @Test
  void aCancelledQueryIsNotTakenUpAgainByEventSource() throws Exception {
    try (BufferedReader answer = site.follow(everything, SSE);
        ThinPeer peer = ThinPeer.connect("127.0.0.1:" + site.broker.address().getPort())) {
      peer.status().getSubscribersList().forEach(each -> peer.cancel(each.getId()));

      until(answer, "event: problem");
      site.get(everything, "Last-Event-ID", until(answer, "id: ").substring(4)).is(204);
    }
  }

  @Test
  void statementsAndPlansAreJson() {
    site.post("/sql", "CREATE STREAM " + stream + " (n NUMBER)").is(200);

    assertThat(site.post("/sql", "DESCRIBE " + stream).json().at("/rows/0/field").stringValue())
        .isEqualTo("n");
    assertThat(site.post("/sql", "{\"sql\":\"SHOW STREAMS\"}").body()).contains(stream);
    assertThat(site.post("/explain", "SELECT n FROM " + stream).json().get("stream").stringValue())
        .isEqualTo(stream);
  }
}
