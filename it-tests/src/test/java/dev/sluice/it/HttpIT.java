package dev.sluice.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The HTTP door of a real process: the examples on its page, a crash, and a small heap. */
class HttpIT extends OwnNetwork {
  static final Page PAGE = Page.of(Sandbox.CHECKOUT.resolve("docs/http.md"));
  static final String DOCUMENTED_URL = "http://127.0.0.1:7480";

  private final HttpClient client = HttpClient.newHttpClient();

  @Test
  void theExamplesForCurlAndPythonDoWhatThePageShows() {
    Programs.require("curl");
    Programs.require("python3");
    String url = sandbox.site("hq").with("--http 127.0.0.1:0").start().httpUrl();
    Map<String, String> direct = Map.of("no_proxy", "*");
    List<String> shown = PAGE.blockWith("$ curl").replace(DOCUMENTED_URL, url).lines().toList();
    String commands =
        shown.stream()
            .filter(line -> line.startsWith("$ "))
            .map(line -> line.substring(2))
            .collect(Collectors.joining("\n"));
    sandbox.write("example.py", PAGE.blockWith("urllib").replace(DOCUMENTED_URL, url));

    assertThat(sandbox.shell(direct, commands).exits(0).out().lines())
        .isEqualTo(shown.stream().filter(line -> !line.startsWith("$ ")).toList());
    assertThat(sandbox.shell(direct, "python3 example.py").exits(0).out())
        .isEqualTo("tank b is low\n");
  }

  @Test
  void aKeyedBodyLargerThanTheHeapIsStoredOnceThoughTheBrokerIsKilledInTheMiddle()
      throws Exception {
    int count = 800_000;
    try (var out = Files.newBufferedWriter(sandbox.path("body"))) {
      for (int n = 0; n < count; n++) {
        out.write("{\"n\":" + n + ",\"note\":\"" + "x".repeat(110) + "\"}\n");
      }
    }
    // The interval spreads the body over many syncs, so that the kill falls among them.
    Site hq = sandbox.site("hq").under("JAVA_OPTS=-Xmx96m exec");
    hq.with("--http 127.0.0.1:0 --sync-interval 500ms").start();
    CompletableFuture<HttpResponse<String>> first = postBody(hq);
    hq.process().until(() -> stored(hq) > 0);
    hq.process().kill();
    assertThatThrownBy(first::join).hasCauseInstanceOf(IOException.class);

    hq.with("--http 127.0.0.1:0").start();
    assertThat(sandbox.path("hq/uploads")).isEmptyDirectory();
    assertThat(stored(hq)).isBetween(1L, count - 1L);
    assertThat(postBody(hq).join().body()).contains("\"stored\":" + count + ",\"retry\":true");

    HttpRequest all =
        HttpRequest.newBuilder(URI.create(hq.httpUrl() + "/query?from=start&to=now"))
            .POST(BodyPublishers.ofString("SELECT n FROM big"))
            .build();
    assertThat(client.send(all, BodyHandlers.ofString()).body().equals(Site.counting(0, count)))
        .as("each reading is there once, in order")
        .isTrue();
  }

  @Test
  void smallKeyedPostsThatAKillCutsOffAreStoredOnceWhenTheyAreRetried() {
    int count = 400;
    Site hq = sandbox.site("hq").with("--http 127.0.0.1:0").start();
    AtomicInteger answered = new AtomicInteger();
    CompletableFuture<Void> first = postEach(hq, count, answered);
    hq.process().until(() -> answered.get() >= count / 8);
    hq.process().kill();
    first.exceptionally(cutOff -> null).join();

    answered.set(0);
    postEach(hq.start(), count, answered).join();

    assertThat(answered).hasValue(count);
    assertThat(stored(hq)).isEqualTo(count);
  }

  /** Sends readings, each with its own key, eight at a time, and counts those answered 200. */
  private CompletableFuture<Void> postEach(Site site, int count, AtomicInteger answered) {
    URI target = URI.create(site.httpUrl() + "/streams/big");
    CompletableFuture<?>[] senders = new CompletableFuture<?>[8];
    Arrays.fill(senders, CompletableFuture.completedFuture(null));
    for (int n = 0; n < count; n++) {
      HttpRequest post =
          HttpRequest.newBuilder(target)
              .header("Idempotency-Key", "k" + n)
              .POST(BodyPublishers.ofString(Site.counting(n, n + 1)))
              .build();
      senders[n % senders.length] =
          senders[n % senders.length]
              .thenCompose(before -> client.sendAsync(post, BodyHandlers.discarding()))
              .thenAccept(answer -> answered.addAndGet(answer.statusCode() == 200 ? 1 : 0));
    }
    return CompletableFuture.allOf(senders);
  }

  @Test
  void aBrokerDoesNotStartWithoutAPortThatItWasGiven() {
    String taken = sandbox.site("hq").with("--http 127.0.0.1:0").start().httpUrl();

    Run second = sandbox.site("north").with("--http " + URI.create(taken).getAuthority()).launch();

    assertThat(second.exits(1).err()).contains("cannot listen on", "address already in use");
  }

  private CompletableFuture<HttpResponse<String>> postBody(Site site) throws IOException {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create(site.httpUrl() + "/streams/big"))
            .header("Idempotency-Key", "k")
            .POST(BodyPublishers.ofFile(sandbox.path("body")))
            .build(),
        BodyHandlers.ofString());
  }

  private static long stored(Site site) {
    return site.status().getOriginsList().stream()
        .filter(origin -> origin.getStream().equals("big"))
        .mapToLong(origin -> origin.getReadings())
        .sum();
  }
}
