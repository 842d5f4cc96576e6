package dev.sluice.broker.source;

import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.SERVER_KEEP_ALIVE;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER_AVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.socket.FromServer;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.timeout.IdleStateHandler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a CONNECT asks of an upstream, and what its CONNACK grants.
 *
 * @param keepAliveMillis how long this end may be silent
 * @param hasIdentifiers whether messages can be labelled with their subscription
 */
record Terms(long keepAliveMillis, boolean hasIdentifiers) {
  private static final int KEEP_ALIVE_SECONDS = 60;

  /** Returns a CONNECT for a session that never expires. */
  static MqttMessage ask(MqttVersion version, RemoteSession session, byte @Nullable [] password) {
    MqttProperties terms = new MqttProperties();
    terms.add(new IntegerProperty(SESSION_EXPIRY_INTERVAL, (int) Packet.NEVER));
    // A server drops what fits neither this nor its queue, even retained values that it sends at
    // once.
    terms.add(new IntegerProperty(RECEIVE_MAXIMUM, Packet.MAX_ID));
    return MqttMessageBuilders.connect()
        .protocolVersion(version)
        .clientId(session.clientId())
        .cleanSession(false)
        .keepAlive(KEEP_ALIVE_SECONDS)
        .username(session.user().orElse(null))
        .password(password)
        .properties(terms)
        .build();
  }

  static Terms of(MqttConnAckMessage answer, MqttVersion version) {
    MqttProperties granted = answer.variableHeader().properties();
    long seconds = FromServer.number(granted, SERVER_KEEP_ALIVE, 0);
    return new Terms(
        SECONDS.toMillis(seconds == 0 ? KEEP_ALIVE_SECONDS : seconds),
        version == MqttVersion.MQTT_5
            && FromServer.number(granted, SUBSCRIPTION_IDENTIFIER_AVAILABLE, 1) == 1);
  }

  /** Returns a handler that tells when it is time to ping, and when the server is overdue. */
  IdleStateHandler watch(Duration answerLimit) {
    long silenceMillis = keepAliveMillis + answerLimit.toMillis();
    return new IdleStateHandler(silenceMillis, keepAliveMillis * 3 / 4, 0, MILLISECONDS);
  }
}
