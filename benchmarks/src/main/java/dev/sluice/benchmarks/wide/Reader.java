package dev.sluice.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.contender.Credentials;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.ThinPeer;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A way to subscribe to one broker, as a user would, that counts the rows which come. */
record Reader(String name, Opener opener) {
  interface Opener {
    AutoCloseable open(String sql, AtomicLong rows) throws IOException;
  }

  /** A broker with all its doors open, and a reader for each, the SDK first. */
  record Site(SluiceBroker broker, List<Reader> readers) {}

  static Site start(Rig rig, boolean tls) throws Exception {
    String http = Rig.HOST + ":" + Rig.freePort();
    String mqttPort = Integer.toString(Rig.freePort());
    String[] doors = {"--http=" + http, "--mqtt=" + Rig.HOST + ":" + mqttPort};
    List<String> sub =
        new ArrayList<>(List.of(Report.checkout().resolve("bin/sluice").toString(), "sub"));
    List<String> curl =
        new ArrayList<>(List.of("curl", "-sN", (tls ? "https://" : "http://") + http + "/query"));
    List<String> mosquitto =
        new ArrayList<>(List.of("mosquitto_sub", "-h", Rig.HOST, "-p", mqttPort));
    SluiceBroker broker;
    if (tls) {
      Credentials credentials = new Credentials(rig);
      broker = credentials.start("solo", List.of(), doors);
      String authority = credentials.of("solo").resolve("authority.pem").toString();
      sub.add("--login=" + credentials.login("solo"));
      curl.addAll(List.of("--cacert", authority, "--oauth2-bearer", credentials.token("solo")));
      mosquitto.addAll(
          List.of("--cafile", authority, "-u", "reader", "-P", credentials.token("solo")));
    } else {
      broker = SluiceBroker.start(rig, "solo", List.of(), doors);
    }
    sub.add("--broker=" + Rig.HOST + ":" + broker.port());
    ThinPeer peer = rig.own(broker.connect());
    return new Site(
        broker,
        List.of(
            new Reader("SDK", (sql, rows) -> peer.subscribe(sql, row -> rows.incrementAndGet())),
            new Reader("sub", (sql, rows) -> lines(sub, rows, sql)),
            new Reader("HTTP", (sql, rows) -> lines(curl, rows, "--data-urlencode", "sql=" + sql)),
            new Reader(
                "MQTT",
                (sql, rows) ->
                    lines(
                        mosquitto,
                        rows,
                        "-t",
                        "$sql/" + URLEncoder.encode(sql, UTF_8).replace("+", "%20")))));
  }

  private static AutoCloseable lines(List<String> command, AtomicLong rows, String... more)
      throws IOException {
    List<String> words = new ArrayList<>(command);
    words.addAll(List.of(more));
    Process process =
        new ProcessBuilder(words).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    Thread counter =
        new Thread(
            () -> process.inputReader(UTF_8).lines().forEach(line -> rows.incrementAndGet()));
    counter.start();
    return () -> {
      process.toHandle().destroy();
      counter.join();
    };
  }
}
