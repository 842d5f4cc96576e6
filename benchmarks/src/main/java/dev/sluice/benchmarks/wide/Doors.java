package dev.sluice.benchmarks.wide;

import dev.sluice.benchmarks.contender.Credentials;
import dev.sluice.benchmarks.contender.SluiceBroker;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.ThinPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A broker with every interface open. Publishers and subscribers have connections apart. */
final class Doors {
  final SluiceBroker broker;

  private final Rig rig;
  private final int httpPort = Rig.freePort();
  private final int mqttPort = Rig.freePort();
  private final List<String> commandOptions = new ArrayList<>();
  private final Optional<Pass> pass;
  private final HttpDoor http;
  private final ThinPeer publishing;
  private final ThinPeer subscribing;

  Doors(Rig rig, String name, List<Integer> peerPorts, boolean tls) throws Exception {
    this.rig = rig;
    String[] ports = {"--http=" + address(httpPort), "--mqtt=" + address(mqttPort)};
    if (tls) {
      Credentials credentials = new Credentials(rig);
      broker = credentials.start(name, peerPorts, ports);
      pass = Optional.of(Pass.of(credentials, name));
      commandOptions.add("--login=" + credentials.login(name));
    } else {
      broker = SluiceBroker.start(rig, name, peerPorts, ports);
      pass = Optional.empty();
    }
    commandOptions.add("--broker=" + address(broker.port()));
    Rig.await("the doors", () -> Rig.isListening(httpPort) && Rig.isListening(mqttPort));
    http = new HttpDoor(httpPort, pass);
    publishing = rig.own(broker.connect());
    subscribing = rig.own(broker.connect());
  }

  Door toPublish(Door.Kind kind) {
    return door(kind, publishing);
  }

  Door toSubscribe(Door.Kind kind) {
    return door(kind, subscribing);
  }

  void execute(String statement) {
    var unused = publishing.execute(statement);
  }

  private Door door(Door.Kind kind, ThinPeer peer) {
    return switch (kind) {
      case SDK -> new SdkDoor(peer);
      case COMMAND -> new CommandDoor(rig, commandOptions);
      case HTTP -> http;
      case MQTT -> new MqttDoor(mqttPort, pass);
    };
  }

  private static String address(int port) {
    return Rig.HOST + ":" + port;
  }
}
