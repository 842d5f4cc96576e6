package dev.sluice.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.mqtt.BlockingClient;
import dev.sluice.benchmarks.rig.Rig;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** A message at QoS 1 for each reading, on its load's topic; and {@code $sql/} for each query. */
record MqttDoor(int port, Optional<Pass> pass) implements Door {
  @Override
  public void publish(String prefix, List<Load> loads) throws IOException {
    try (BlockingClient client = connect()) {
      for (Load load : loads) {
        String topic = prefix + load.stream();
        for (ByteBuffer message : load.messages()) {
          client.publish(topic, message);
        }
      }
      client.flush();
    }
  }

  @Override
  public void trickle(String prefix, Load load, Pace pace) throws Exception {
    try (BlockingClient client = connect()) {
      for (int i = 0; i < load.messages().size(); i++) {
        client.publish(prefix + load.stream(), load.messages().get(i));
        client.flush();
        pace.after(i + 1);
      }
    }
  }

  @Override
  public AutoCloseable subscribe(List<String> queries, Answer answer) throws IOException {
    BlockingClient client = connect();
    for (String query : queries) {
      client.subscribe("$sql/" + URLEncoder.encode(query, UTF_8).replace("+", "%20"));
    }
    answer.follow(client.payloadLines());
    return client;
  }

  @Override
  public AutoCloseable replay(String query, Answer answer) {
    throw new UnsupportedOperationException("a subscription by MQTT starts from now");
  }

  private BlockingClient connect() throws IOException {
    Socket socket =
        pass.isPresent()
            ? pass.get().tls().getSocketFactory().createSocket(Rig.HOST, port)
            : new Socket(Rig.HOST, port);
    return new BlockingClient(socket, pass.map(Pass::token));
  }
}
