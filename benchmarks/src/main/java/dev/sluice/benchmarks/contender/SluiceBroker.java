package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.ThinPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A broker as a user starts it: {@code bin/sluice broker}, with the default settings. */
public record SluiceBroker(int port, PeerOptions clientOptions) {
  /** Starts a broker that dials others on these ports, with any further options. */
  public static SluiceBroker start(Rig rig, String name, List<Integer> peerPorts, String... options)
      throws Exception {
    return start(rig, name, peerPorts, Map.of(), options);
  }

  /** Starts such a broker with further environment variables. */
  public static SluiceBroker start(
      Rig rig,
      String name,
      List<Integer> peerPorts,
      Map<String, String> variables,
      String... options)
      throws Exception {
    int port = Rig.freePort();
    List<String> command = new ArrayList<>();
    command.addAll(List.of(Report.checkout().resolve("bin/sluice").toString(), "broker"));
    command.addAll(List.of("--name", name, "--data", rig.file(name).toString()));
    command.addAll(List.of("--listen", address(port)));
    peerPorts.forEach(peer -> command.addAll(List.of("--peer", address(peer))));
    command.addAll(List.of(options));
    ProcessBuilder launch = new ProcessBuilder(command);
    // As variables, so that an option may open a door.
    launch.environment().putAll(Map.of("SLUICE_HTTP", "off", "SLUICE_MQTT", "off"));
    launch.environment().putAll(variables);
    rig.serve(name, port, launch);
    return new SluiceBroker(port, PeerOptions.defaults());
  }

  /** Returns once this broker can reach so many brokers, itself included. */
  public void awaitNetworkOf(int brokers) throws Exception {
    try (ThinPeer peer = connect()) {
      Rig.await(brokers + " brokers to meet", () -> peer.status().getBrokersCount() == brokers);
    }
  }

  /** Opens a client's connection. */
  public ThinPeer connect() {
    return ThinPeer.connect(address(port), clientOptions);
  }

  private static String address(int port) {
    return Rig.HOST + ":" + port;
  }
}
