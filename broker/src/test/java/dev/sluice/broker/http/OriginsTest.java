package dev.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.http.server.Origins;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OriginsTest extends OneSite {
  private static final String ALLOWED = "access-control-allow-origin";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://evil.example",
        "null",
        "http://127.0.0.1:1",
        "http://friend.example",
        "https://friend.example.evil.example"
      })
  void anotherOriginCanNeitherPublishNorRead(String origin) {
    assertThat(
            List.of(
                site.post(target, "{}", "Origin", origin, "Content-Type", "text/plain"),
                site.post("/sql", "SHOW STREAMS", "Origin", origin),
                site.get("/status", "Origin", origin),
                site.send("OPTIONS", target, new byte[0], "Origin", origin)))
        .allMatch(reply -> reply.status() == 403 && reply.headers().firstValue(ALLOWED).isEmpty());
    assertThat(site.stored(stream)).isEmpty();
  }

  @Test
  void itsOwnOriginAndAnAllowedOneCan() throws IOException {
    site.post(target, "{}", "Origin", "http://127.0.0.1:" + site.port()).is(200);
    assertThat(site.post(target, "{", "Origin", Site.FRIEND).is(400).headers().firstValue(ALLOWED))
        .contains(Site.FRIEND);
    try (Wire wire = new Wire(site)) {
      assertThat(wire.head("OPTIONS " + target, "Origin: " + Site.FRIEND).answer())
          .contains(" 204 ", ALLOWED + ": " + Site.FRIEND, "methods: POST", "Idempotency-Key");
    }
  }

  @Test
  void anotherSitesImageOrScriptIsRefusedThoughItNamesNoOrigin() {
    site.get("/status", "Sec-Fetch-Site", "cross-site").is(403);
    site.get("/status", "Sec-Fetch-Site", "same-site").is(403);
    site.get("/status", "Sec-Fetch-Site", "none").is(200);
    site.get("/health", "Sec-Fetch-Site", "cross-site").is(200);
  }

  @ParameterizedTest
  @CsvSource({
    "evil.example:7480, 403",
    "127.0.0.1.evil.example, 403",
    "localhost.evil.example, 403",
    "LocalHost:1, 200",
    "[::1]:7480, 200",
    "friend.example, 200"
  })
  void aNameThatAStrangerCouldPointHereIsRefused(String host, int status) throws IOException {
    try (Wire wire = new Wire(site)) {
      assertThat(wire.head("GET /status", "Host: " + host, "Origin: http://" + host).answer())
          .startsWith("HTTP/1.1 " + status);
    }
  }

  @Test
  void theOperatorsOriginsAreSpeltAsBrowsersSpellThem() {
    assertThat(Origins.parse("HTTPS://Example.org:443/")).isEqualTo("https://example.org");
    assertThat(Origins.parse("http://[::1]:3000")).isEqualTo("http://[::1]:3000");
    for (String bad : List.of("*", "null", "example.org", "https://a.org/app", "https://u@a.org")) {
      assertThatThrownBy(() -> Origins.parse(bad)).hasMessageContaining("is not an origin");
    }
  }
}
