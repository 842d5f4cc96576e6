package dev.sluice.broker;

import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.http.HttpDoor;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.MqttDoor;
import dev.sluice.broker.net.Network;
import dev.sluice.broker.source.Sources;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/** A broker's open front doors, apart from its own protocol's. */
record Doors(Optional<HttpDoor> http, List<InetSocketAddress> mqtt) {
  static Doors open(
      BrokerOptions options,
      Network network,
      Context context,
      Log log,
      Core core,
      Teardown teardown)
      throws IOException {
    Optional<HttpDoor> http =
        options.http() == null
            ? Optional.empty()
            : HttpDoor.open(
                options.http(), network, core.front(), options.data(), core.catalog()::definition);
    http.ifPresent(door -> teardown.add(door::close));
    List<InetSocketAddress> mqtt = MqttDoor.open(options.mqtt(), network, context, core.mqtt());
    Sources sources =
        new Sources(
            options.mqtt().sources(), new Sources.Host(context, log, core.mqtt(), network, mqtt));
    teardown.add(sources::close);
    network
        .loop()
        .execute(
            () -> {
              http.ifPresent(door -> core.onStatus(door::report));
              core.onStatus(sources::report);
            });
    return new Doors(http, mqtt);
  }
}
