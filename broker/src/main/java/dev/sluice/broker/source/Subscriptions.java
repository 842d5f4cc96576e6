package dev.sluice.broker.source;

import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy.DONT_SEND_AT_SUBSCRIBE;
import static io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy.SEND_AT_SUBSCRIBE;
import static java.util.stream.Collectors.joining;

import io.netty.channel.Channel;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One connection's filters at an upstream.
 *
 * <p>Retained values are asked for on every connection, since one that changed at QoS 0 meanwhile
 * comes in no other way. They must then be told from new messages, which may well repeat the same
 * payload. In 3.1.1 only they have the retain flag. Version 5 can keep that flag as it was
 * published, so there each filter is subscribed to twice in one write: with the values, under one
 * identifier, and then without them, under another.
 */
final class Subscriptions {
  private static final int FIRST_PACKET = 1;
  private static final int SECOND_PACKET = 2;
  private static final int UNSUBSCRIBE_PACKET = 3;
  private static final int OLD_VALUES_ID = 1;
  private static final int NEW_MESSAGES_ID = 2;
  private static final int FIRST_FAILURE_CODE = 0x80;

  private final Channel channel;
  private final boolean marked;

  /** Those that have not been granted. */
  private List<String> wanted;

  /** Makes them, {@code marked} if the server has subscription identifiers. */
  Subscriptions(Channel channel, List<String> filters, boolean marked) {
    this.channel = channel;
    this.wanted = filters;
    this.marked = marked;
  }

  /** Asks for the filters that have not been granted, if there are any. */
  void ask() {
    if (!wanted.isEmpty()) {
      write(subscribe(FIRST_PACKET, SEND_AT_SUBSCRIBE, OLD_VALUES_ID));
      if (marked) {
        write(subscribe(SECOND_PACKET, DONT_SEND_AT_SUBSCRIBE, NEW_MESSAGES_ID));
      }
      channel.flush();
    }
  }

  /** Asks the server to forget filters. It is sent with the next {@link #ask}. */
  void drop(List<String> filters) {
    if (!filters.isEmpty()) {
      var request = MqttMessageBuilders.unsubscribe().messageId(UNSUBSCRIBE_PACKET);
      filters.forEach(request::addTopicFilter);
      write(request.build());
    }
  }

  /** Takes a SUBACK. If it ends an {@link #ask}, returns the filters that were refused. */
  Optional<List<String>> onAnswer(MqttSubAckMessage answer) {
    if (answer.variableHeader().messageId() != (marked ? SECOND_PACKET : FIRST_PACKET)) {
      return Optional.empty();
    }
    List<Integer> codes = answer.payload().reasonCodes();
    List<String> refused = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      if (i >= codes.size() || codes.get(i) >= FIRST_FAILURE_CODE) {
        refused.add(wanted.get(i));
      }
    }
    wanted = refused;
    return Optional.of(refused);
  }

  /** Names the filters that have not been granted. */
  String describeWanted() {
    return wanted.stream()
        .collect(joining("', '", wanted.size() == 1 ? "the filter '" : "the filters '", "'"));
  }

  Arrivals.Flag flagOf(MqttPublishMessage message) {
    boolean retain = message.fixedHeader().isRetain();
    if (!marked) {
      return retain ? Arrivals.Flag.OLD_VALUE : Arrivals.Flag.CLEARED;
    }
    boolean old =
        retain
            && message.variableHeader().properties().getProperties(SUBSCRIPTION_IDENTIFIER).stream()
                .anyMatch(id -> id.value().equals(OLD_VALUES_ID));
    return old ? Arrivals.Flag.OLD_VALUE : Arrivals.Flag.AS_PUBLISHED;
  }

  private MqttMessage subscribe(
      int packet, MqttSubscriptionOption.RetainedHandlingPolicy retained, int id) {
    MqttProperties properties = new MqttProperties();
    if (marked) {
      properties.add(new MqttProperties.IntegerProperty(SUBSCRIPTION_IDENTIFIER, id));
    }
    var request = MqttMessageBuilders.subscribe().messageId(packet).properties(properties);
    var option = new MqttSubscriptionOption(MqttQoS.AT_LEAST_ONCE, false, marked, retained);
    wanted.forEach(filter -> request.addSubscription(filter, option));
    return request.build();
  }

  private void write(MqttMessage packet) {
    var unused = channel.write(packet, channel.voidPromise());
  }
}
