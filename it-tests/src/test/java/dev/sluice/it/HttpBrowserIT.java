package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The HTTP door as Chromium meets it, from pages that a server of the test's own serves. */
class HttpBrowserIT extends OwnNetwork {
  private static final String REBOUND_NAME = "rebound.test";
  private static final String HELPERS =
      """
      const outcome = (source, event) => new Promise((resolve) => {
        source.addEventListener(event, () => resolve("allowed"));
        source.onerror = () => resolve("refused");
      });
      const ws = (url) => new WebSocket(url.replace("http", "ws") + "/ws");
      const broker = arguments[0];
      """;

  private static Browser browser;
  private static HttpServer pages;
  private static volatile String page = "";

  @BeforeAll
  static void open() throws IOException {
    browser =
        new Browser(
            "--ignore-certificate-errors",
            "--host-resolver-rules=MAP %s 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
                .formatted(REBOUND_NAME));
    pages = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    pages.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(page.getBytes(UTF_8));
          }
        });
    pages.start();
  }

  @AfterAll
  static void close() {
    if (pages != null) {
      pages.stop(0);
      browser.close();
    }
  }

  private static String origin(String host) {
    return "http://" + host + ":" + pages.getAddress().getPort();
  }

  private static Object run(String script, Object... arguments) {
    return browser.run(HELPERS + "return (async () => {" + script + "})()", arguments);
  }

  @Test
  void thePagesExampleWorksFromAnAllowedOriginAndOutlivesACrash() {
    String allowed = " --http-origin " + origin("localhost");
    Site hq = sandbox.site("hq").with("--http 127.0.0.1:0" + allowed).start();
    String url = hq.httpUrl();
    page = HttpIT.PAGE.blockWith("<!doctype").replace(HttpIT.DOCUMENTED_URL, url);
    browser.open(origin("localhost")).untilShown("li", "back is open").untilShown("li", "stored 1");

    hq.process().kill();
    hq.with("--http " + URI.create(url).getAuthority() + allowed).start();
    hq.publish("doors", "{\"door\": \"side\", \"open\": true}");

    assertThat(browser.untilShown("li", "side").texts("li"))
        .containsExactlyInAnyOrder("front is open", "back is open", "stored 1", "side is open");
    String once =
        """
        const once = new EventSource(broker + "/query?from=start&to=now&sql=SELECT+*+FROM+doors");
        let rows = 0;
        once.onmessage = () => rows++;
        return new Promise((resolve) => {
          once.onerror = () => once.readyState === EventSource.CLOSED && resolve(rows);
        });
        """;
    assertThat(run(once, url)).isEqualTo(3L);
  }

  @Test
  void anotherOriginCanNeitherReadNorPublish() {
    Site hq = sandbox.site("hq").with("--http 127.0.0.1:0").start();
    page = "<iframe name=sink></iframe><form method=post enctype=text/plain target=sink>";
    String attempts =
        """
        const url = broker + "/streams/doors";
        await fetch(url, { method: "POST", body: "{}", mode: "no-cors" });
        await fetch(url, { method: "POST", body: "{}", mode: "no-cors", referrerPolicy: "no-referrer" });
        const form = document.forms[0];
        form.action = url;
        form.innerHTML = `<input name='{"a":"' value='"}'>`;
        const posted = outcome(document.querySelector("iframe"), "load");
        form.submit();
        await posted;
        return [
          await fetch(broker + "/status").then(() => "allowed", () => "refused"),
          await outcome(new EventSource(broker + "/query?sql=SELECT+*+FROM+doors"), "open"),
          await outcome(ws(broker), "open"),
        ];
        """;

    for (String host : List.of("localhost", "127.0.0.1")) {
      browser.open(origin(host));
      assertThat(run(attempts, hq.httpUrl())).isEqualTo(List.of("refused", "refused", "refused"));
    }
    browser.open(hq.httpUrl().replace("127.0.0.1", REBOUND_NAME) + "/status");

    browser.untilShown("body", "does not answer to the name");
    assertThat(hq.status().getOriginsList()).noneMatch(each -> each.getStream().equals("doors"));
    assertThat(hq.status().getCountersMap().get("http_problems")).isGreaterThanOrEqualTo(13);
  }

  @Test
  void aTokenBuysACookieThatOpensEventSourceAndWebSocketUntilItIsRevoked() {
    Trust trust = Trust.init(sandbox, "authority");
    String options = "--credentials hq.credentials --http 127.0.0.1:0 --http-origin ";
    String url = trust.site("hq", "").with(options + origin("localhost")).start().httpUrl();
    String token = trust.token("page", "hq", "--subscribe doors");
    page = "<p>";
    browser.open(origin("localhost"));
    assertThat(run("return outcome(ws(broker), 'open')", url)).isEqualTo("refused");

    String logIn =
        "const token = arguments[1];"
            + HttpIT.PAGE.blockWith("/session")
            + """
            rows.addEventListener("problem", (event) => (document.body.textContent = event.data));
            return [await outcome(rows, "subscribed"), await outcome(ws(broker), "open")];
            """;
    assertThat(run(logIn, url, token)).isEqualTo(List.of("allowed", "allowed"));
    trust.revoke("page", "hq");

    browser.untilShown("body", "revoked");
    assertThat(run("return outcome(ws(broker), 'open')", url)).isEqualTo("refused");
  }
}
