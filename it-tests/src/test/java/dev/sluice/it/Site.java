package dev.sluice.it;

import static java.util.stream.Collectors.joining;

import dev.sluice.client.ThinPeer;
import dev.sluice.proto.wire.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A broker's process, and the commands that a user would aim at it. */
final class Site {
  /** For {@link #under}. */
  static final String SMALL_HEAP = "JAVA_OPTS=-Xmx256m exec";

  private final Sandbox sandbox;
  private final String name;
  private final List<String> peers;
  private String address = "127.0.0.1:0";
  private String shellPrefix = "exec";
  private String options = "";
  private Run process;

  Site(Sandbox sandbox, String name, List<String> peers) {
    this.sandbox = sandbox;
    this.name = name;
    this.peers = peers;
  }

  /** Returns the address in a broker's "ready" line, once it is printed. */
  static String addressOf(Run broker) {
    return broker.untilRows(1).out().strip().replaceFirst("broker .* is ready on ", "");
  }

  /** Returns JSON Lines whose field {@code n} counts from one number to just before another. */
  static String counting(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "{\"n\":" + n + "}\n").collect(joining());
  }

  static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  /** Sets the shell's words that come before the command from now on. They must exec it. */
  Site under(String shellPrefix) {
    this.shellPrefix = shellPrefix;
    return this;
  }

  /** Sets further options from now on, in the shell's words. */
  Site with(String options) {
    this.options = options;
    return this;
  }

  /** Starts it, on the same port and folder as before, and waits until it is ready. */
  Site start() {
    process = launch();
    address = addressOf(process);
    return this;
  }

  /** Runs its command, which may fail. */
  Run launch() {
    String links = peers.stream().map(peer -> " --peer '" + peer + "'").collect(joining());
    return sandbox.shell(
        Map.of(),
        "%s sluice broker --name %s --listen '%s' --data %s%s %s"
            .formatted(shellPrefix, name, address, name, links, options));
  }

  Run process() {
    return process;
  }

  String address() {
    return address;
  }

  /** Returns the URL of its HTTP door, which it logs. */
  String httpUrl() {
    return process.said("HTTP is on (\\S+)");
  }

  Status status() {
    try (ThinPeer peer = ThinPeer.connect(address)) {
      return peer.status();
    }
  }

  /** Waits until it can reach so many brokers, itself included. */
  void awaitBrokers(int count) {
    process.until(() -> status().getBrokersCount() == count);
  }

  Run sluice(String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    all.addAll(List.of("--broker", address));
    return sandbox.sluice(all.toArray(String[]::new));
  }

  Run shell(String script) {
    return sandbox.shell(Map.of("SLUICE_BROKER", address), script);
  }

  void publish(String stream, String jsonLines) {
    sluice("pub", stream, "--format", "json").type(jsonLines).exits(0);
  }

  /** Stops it cleanly. */
  void stop() {
    process.terminate().exits(0);
  }

  /** Waits until its own {@code _events} has an event of a kind, and returns that one's message. */
  String awaitEvent(String kind) {
    String sql = "SELECT message FROM _events WHERE @origin = '%s' AND event = '%s'";
    Run events = subscribe(sql.formatted(name, kind), "--from=start").untilRows(1);
    events.kill();
    return events.rows().get(0).get("message").stringValue();
  }

  /** Runs {@code sub}, and waits until the subscription is in force. */
  Run subscribe(String... args) {
    List<String> all = new ArrayList<>(List.of("sub"));
    all.addAll(List.of(args));
    return sluice(all.toArray(String[]::new)).untilSaid("subscribed");
  }

  /** Starts a one-time query over all that is stored. */
  Run ask(String sql) {
    return sluice("sub", sql, "--from", "start", "--to", "now");
  }
}
