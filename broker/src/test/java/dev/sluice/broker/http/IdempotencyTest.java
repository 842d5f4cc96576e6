package dev.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdempotencyTest extends OneSite {
  private static final String[] KEY = {"Idempotency-Key", "k"};

  @ParameterizedTest
  @ValueSource(ints = {1, 120_000})
  void aRetryIsStoredOnceHoweverItIsCutOrPacked(int count) throws IOException {
    String body = Site.counting(0, count);
    try (Wire half = new Wire(site)) {
      half.head("POST " + target, "Idempotency-Key: k", "Content-Length: " + body.length());
      half.send(body.substring(0, body.length() - 1));
    }
    assertThat(site.post(target, body, KEY).is(200).body()).contains("\"retry\":false");
    try (Wire chunked = new Wire(site)) {
      chunked.head("POST " + target, "Idempotency-Key: \"k\"", "Transfer-Encoding: chunked");
      assertThat(chunked.sendChunked(body, new SplittableRandom(2)).answer())
          .contains("\"stored\":" + count + ",\"retry\":true");
    }
    site.send("POST", target, PublishTest.gzip(body), KEY).is(200);

    assertThat(site.stored(stream)).isEqualTo(body);
  }

  @Test
  void ofRequestsThatRunAtOnceWithOneKeyOneBodyIsStoredAndTheOtherRefused() {
    List<String> bodies = List.of(Site.counting(0, 40_000), Site.counting(1, 40_000));
    List<CompletableFuture<Site.Reply>> replies =
        IntStream.range(0, 6)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> site.post(target, bodies.get(i % 2), KEY),
                        task -> new Thread(task).start()))
            .toList();
    replies.forEach(CompletableFuture::join);

    int winner = bodies.indexOf(site.stored(stream));
    assertThat(winner).isNotNegative();
    for (int i = 0; i < replies.size(); i++) {
      replies.get(i).join().is(i % 2 == winner ? 200 : 422);
    }
  }

  @Test
  void anotherBodyOrOtherOptionsAreRefusedButAnotherStreamHasItsOwnKeys() {
    site.post(target, Site.counting(0, 2), KEY).is(200);

    site.post(target, Site.counting(0, 3), KEY).is(422).says("another body");
    site.post(target, Site.counting(0, 1), KEY).is(422);
    site.post(target + "?text=n", Site.counting(0, 2), KEY).is(422);
    site.post(target + "b", Site.counting(0, 2), KEY).is(200);

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 2));
    assertThat(site.stored(stream + "b")).isEqualTo(Site.counting(0, 2));
  }

  @Test
  void whatOtherSitesHoldDoesNotMakeARetryLookLikeAnotherBody(@TempDir Path folder)
      throws Exception {
    String table = "n,id\n" + "1,a\n".repeat(50) + "broken,b\n";
    String lenient = target + "?skip-bad-lines";
    site.post("/sql", "CREATE STREAM " + stream + " (n NUMBER)").is(200);
    assertThat(site.post(lenient, table, KEY).is(200).number("skipped")).isEqualTo(1);

    try (Site other = new Site(folder, "other", Site.LIMITS, site)) {
      other.post(target, "{\"n\": 0.5}\n{\"n\": null}").is(200);
      Site.await(() -> site.post("/sql", "DESCRIBE " + stream).body().contains("other"));

      assertThat(site.post(lenient, table, KEY).is(200).body()).contains("\"retry\":true");
    }
  }

  @Test
  void aRefusalThatStoresNothingLeavesTheKeyFree() {
    site.post("/sql", "CREATE STREAM " + stream + " (n NUMBER)").is(200);
    site.post(target, "{oops}", KEY).is(400);
    site.post(target, "{\"n\": \"x\"}", KEY).is(400);

    site.post(target, Site.counting(0, 1), KEY).is(200);

    assertThat(site.stored(stream)).isEqualTo(Site.counting(0, 1));
  }

  @Test
  void aRetryStoresJustWhatAPartlyStoredBodyLacks() {
    String body = Site.counting(0, 100_000) + "{\"n\":\"x\"}\n" + Site.counting(0, 9000);
    site.post("/sql", "CREATE STREAM " + stream + " (n NUMBER)").is(200);
    assertThat(site.post(target, body, KEY).is(400).number("stored")).isPositive();
    site.post("/sql", "CREATE OR REPLACE STREAM " + stream + " WITH (retention = '1 day')").is(200);

    assertThat(site.post(target, body, KEY).is(200).number("stored")).isEqualTo(109_001);

    assertThat(site.stored(stream)).isEqualTo(body);
  }
}
