package dev.sluice.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.Broker;
import dev.sluice.broker.BrokerOptions;
import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Problem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadClientsTest extends OneSite {
  private static HttpLimits limits(int connections, Duration patience) {
    return new HttpLimits(
        connections, 1 << 20, 1 << 30, 1 << 20, 8, 2, patience, Duration.ofSeconds(15));
  }

  @Test
  void whatIsNotHttpOrIsTooLongIsRefusedByName() throws IOException {
    String tooLong = "a".repeat(HttpLimits.HEAD_BYTES + 1);
    Map<String, Integer> statuses =
        Map.of(
            "POST /streams/a HTTP/1.0\r\n\r\n",
            411,
            "hello\r\n\r\n",
            400,
            "GET /%zz HTTP/1.1\r\nConnection: close\r\n\r\n",
            400,
            "POST /streams/a HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
            400,
            "POST /streams/a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\nzz\r\n",
            400,
            "POST /streams/a HTTP/1.1\r\nContent-Length: 99999999999\r\nExpect: 100-continue\r\n\r\n",
            413,
            "GET /" + tooLong + " HTTP/1.1\r\n\r\n",
            414,
            "GET / HTTP/1.1\r\nLast-Event-ID: " + tooLong + "\r\n\r\n",
            431);
    for (Map.Entry<String, Integer> each : statuses.entrySet()) {
      try (Wire wire = new Wire(site)) {
        assertThat(wire.send(each.getKey()).answer())
            .startsWith("HTTP/1.1 " + each.getValue())
            .contains(Problem.MEDIA_TYPE);
        assertThat(wire.rest()).isEmpty();
      }
    }
    assertThat(site.stored("a")).isEmpty();
  }

  @Test
  void anOldClientGetsAnAnswerThatEndsWithItsConnection() throws IOException {
    site.post(target, Site.counting(0, 2));
    try (Wire wire = new Wire(site)) {
      wire.send("GET /query?from=start&to=now&sql=SELECT+*+FROM+" + stream + " HTTP/1.0\r\n\r\n");
      assertThat(wire.answer()).doesNotContain("chunked");
      assertThat(new String(wire.rest(), UTF_8)).contains(Site.counting(0, 2));
    }
  }

  @Test
  void aClientThatClosesItsSendingHalfGetsAllOfEachAnswer() throws IOException {
    String rows = Site.counting(0, 200_000);
    try (Wire wire = new Wire(site)) {
      wire.head("POST " + target, "Content-Length: " + rows.length()).send(rows);
      wire.send("GET /query?from=start&to=now&sql=SELECT+*+FROM+" + stream + " HTTP/1.0\r\n\r\n");
      wire.socket.shutdownOutput();
      assertThat(wire.answer()).contains("\"stored\":200000");
      assertThat(wire.answer()).startsWith("HTTP/1.1 200");
      assertThat(new String(wire.rest(), UTF_8).replaceAll("(?m)^ *\\{\"@event.*\n|^ +", ""))
          .hasSameSizeAs(rows)
          .isEqualTo(rows);
    }
  }

  @Test
  void aBrokerGoesWithoutADoorThatIsNotRequiredIfItsPortIsTaken(@TempDir Path folder)
      throws IOException {
    InetSocketAddress taken = site.broker.http().orElseThrow().address();
    BrokerOptions options =
        new BrokerOptions(
            "second", new InetSocketAddress(taken.getAddress(), 0), folder, List.of());

    try (Broker second =
        Broker.start(options.withHttp(new HttpOptions(taken, List.of(), false, null)))) {
      assertThat(second.http()).isEmpty();
    }
  }

  @Test
  void aRequestThatStallsIsEndedAndStoresNothing(@TempDir Path folder) throws IOException {
    try (Site own = new Site(folder, "own", limits(10, Duration.ofMillis(400)));
        Wire silent = new Wire(own);
        Wire head = new Wire(own).send("GET /status HT");
        Wire body = new Wire(own).head("POST " + target, "Content-Length: 99").send("{}\n")) {
      assertThat(head.answer()).startsWith("HTTP/1.1 408");
      assertThat(body.answer()).startsWith("HTTP/1.1 408");
      assertThat(silent.rest()).isEmpty();
      assertThat(own.stored(stream)).isEmpty();
    }
  }

  @Test
  void aReaderMayPauseForLongNearTheEndOfAnAnswer(@TempDir Path folder) throws Exception {
    HttpLimits hasty =
        new HttpLimits(
            50, 1 << 20, 1 << 30, 1 << 20, 20, 20, Duration.ofMillis(400), Site.PATIENCE);
    Map<Integer, Wire> wires = new TreeMap<>();
    try (Site own = new Site(folder, "own", hasty)) {
      own.post(target, Site.counting(0, 12_000)).is(200);
      for (int rows = 2000; rows <= 12_000; rows += 2000) {
        String sql = Site.encode("SELECT * FROM " + stream + " WHERE n < " + rows);
        wires.put(
            rows,
            new Wire(own).send("GET /query?from=start&to=now&sql=" + sql + " HTTP/1.0\r\n\r\n"));
      }
      for (int i = 0; i < 3; i++) {
        try (Wire silent = new Wire(own)) {
          assertThat(silent.rest()).as("closed once the broker's patience is over").isEmpty();
        }
      }
      for (Map.Entry<Integer, Wire> each : wires.entrySet()) {
        try (Wire wire = each.getValue()) {
          String last = Site.counting(each.getKey() - 1, each.getKey());
          assertThat(new String(wire.rest(), UTF_8).endsWith(last)).as(last).isTrue();
        }
      }
    }
  }

  @Test
  void unfinishedRequestsCannotTakeAllConnectionsOrMemory(@TempDir Path folder) throws Exception {
    List<Wire> wires = new ArrayList<>();
    try (Site own = new Site(folder, "own", limits(20, Site.PATIENCE))) {
      for (int i = 0; i < 30; i++) {
        wires.add(new Wire(own).send("GET /status HTTP/1.1\r\nA: " + "a".repeat(100_000)));
      }
      Site.await(() -> own.counter("http_problems") > 0);

      own.post(target, Site.counting(0, 20_000)).is(200);
      assertThat(own.counter("http_clients_dropped")).isGreaterThanOrEqualTo(10);
    } finally {
      for (Wire wire : wires) {
        wire.close();
      }
    }
  }

  @Test
  void readersThatNeverReadAreBoundedAndHoldNobodyUp(@TempDir Path folder) throws Exception {
    List<Wire> wires = new ArrayList<>();
    String all = "/query?from=start&sql=SELECT+*+FROM+" + stream;
    try (Site own = new Site(folder, "own", limits(50, Site.PATIENCE))) {
      own.post(target, Site.counting(0, 200_000)).is(200);
      for (int i = 0; i < 6; i++) {
        wires.add(new Wire(own).head("GET " + all));
      }
      Site.await(() -> own.counter("http_clients_dropped") == 4);

      assertThat(own.subscribers()).isEqualTo(2);
      assertThat(own.counter("readings_delivered")).isLessThan(6 * 100_000);
      assertThat(own.stored(stream)).isEqualTo(Site.counting(0, 200_000));
      for (int i = 0; i < 6; i++) {
        wires.add(new Wire(own).head("GET /query?sql=SELECT+*+FROM+quiet"));
        wires.get(wires.size() - 1).answer();
      }
      own.get(all + "&to=now").is(503).says("its limit of 8 queries");
    } finally {
      for (Wire wire : wires) {
        wire.close();
      }
    }
  }
}
