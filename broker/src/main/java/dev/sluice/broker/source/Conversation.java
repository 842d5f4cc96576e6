package dev.sluice.broker.source;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.socket.FromServer;
import dev.sluice.broker.mqtt.store.Message;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to an upstream. It goes through its {@link State}s in order, and may end from any.
 * Messages that waited in the session come from the CONNACK on.
 *
 * <p>It stops reading while the disk is behind, or while the server takes no acknowledgements.
 */
final class Conversation extends SimpleChannelInboundHandler<Object> {
  static final Duration ANSWER_LIMIT = Duration.ofSeconds(20);

  private static final Duration RESUBSCRIBE_INTERVAL = Duration.ofMinutes(1);

  private enum State {
    CONNECTING,
    SUBSCRIBING,
    SUBSCRIBED,
    FINISHING,
    ENDED
  }

  /** Why a connection ended. */
  enum Ending {
    BROKEN,
    /** The server said no, and will again until someone mends a setting. */
    REFUSED,
    /** It may speak only another version. */
    NOT_UNDERSTOOD
  }

  interface Listener {
    /** At least one filter is in force. The text names the others, or is empty. */
    void onSubscribed(String refusals);

    /** Comes once, and last. */
    void onEnded(String reason, Ending ending);
  }

  private final Channel channel;
  private final MqttVersion version;
  private final RemoteSession session;
  private final byte @Nullable [] password;
  private final Arrivals arrivals;
  private final Listener listener;
  private State state = State.CONNECTING;
  private @Nullable Subscriptions subscriptions;
  private byte[] properties = Message.NO_PROPERTIES;
  private boolean diskIsBehind;

  Conversation(
      Channel channel,
      MqttVersion version,
      RemoteSession session,
      byte @Nullable [] password,
      Arrivals arrivals,
      Listener listener) {
    this.channel = channel;
    this.version = version;
    this.session = session;
    this.password = password;
    this.arrivals = arrivals;
    this.listener = listener;
    channel.closeFuture().addListener(closed -> channel.eventLoop().execute(this::onHungUp));
    after(
        ANSWER_LIMIT,
        () -> {
          if (state == State.CONNECTING) {
            end("it did not answer within " + ANSWER_LIMIT.toSeconds() + " s", Ending.BROKEN);
          }
        });
  }

  /** Sends CONNECT. */
  void begin() {
    send(Terms.ask(version, session, password));
  }

  /** Takes no more messages, and says goodbye once those that it has taken are acknowledged. */
  void finish() {
    if (state != State.ENDED) {
      state = State.FINISHING;
      arrivals.afterEarlier(
          () -> {
            send(MqttMessageBuilders.disconnect().build());
            end("this broker is stopping", Ending.BROKEN);
          });
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Object read) {
    if (state == State.ENDED || state == State.FINISHING) {
      return;
    } else if (read instanceof Framing.Forwarded forwarded) {
      properties = forwarded.properties();
    } else if (read instanceof MqttMessage packet && packet.decoderResult().isFailure()) {
      exceptionCaught(context, packet.decoderResult().cause());
    } else if (subscriptions == null) {
      onFirstAnswer(read);
    } else if (read instanceof Framing.Oversized message) {
      String reason =
          "it has %d bytes, and the limit is %d".formatted(message.bytes(), Packet.MAX_BYTES);
      arrivals.skip(message.topic(), reason, acknowledgement(message.qos(), message.packetId()));
    } else {
      onPacket((MqttMessage) read, subscriptions);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    diskIsBehind = diskIsBehind || arrivals.mustWait(this::onDiskCaughtUp);
    adjustReading();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    adjustReading();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent idle && idle.state() != IdleState.READER_IDLE) {
      send(MqttMessage.PINGREQ);
    } else if (event instanceof IdleStateEvent && !diskIsBehind) {
      end("it has stopped answering", Ending.BROKEN);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    end(
        Faults.describe(failure),
        state == State.CONNECTING ? Ending.NOT_UNDERSTOOD : Ending.BROKEN);
  }

  private void onFirstAnswer(Object read) {
    if (!(read instanceof MqttConnAckMessage answer)) {
      end("it does not speak MQTT", Ending.NOT_UNDERSTOOD);
      return;
    }
    MqttConnectReturnCode code = answer.variableHeader().connectReturnCode();
    if (code != MqttConnectReturnCode.CONNECTION_ACCEPTED) {
      end(
          Faults.refusal(code),
          Faults.isOfVersion(code, version) ? Ending.NOT_UNDERSTOOD : Ending.REFUSED);
      return;
    }
    state = State.SUBSCRIBING;
    Terms terms = Terms.of(answer, version);
    channel.pipeline().addFirst(terms.watch(ANSWER_LIMIT));
    subscriptions = new Subscriptions(channel, session.filters(), terms.hasIdentifiers());
    subscriptions.drop(answer.variableHeader().isSessionPresent() ? session.unwanted() : List.of());
    subscriptions.ask();
  }

  private void onPacket(MqttMessage packet, Subscriptions filters) {
    MqttMessageType type = packet.fixedHeader().messageType();
    switch (type) {
      case PUBLISH -> {
        MqttPublishMessage sent = (MqttPublishMessage) packet;
        Packet.Publish message = FromServer.publish(sent, properties);
        arrivals.add(message, filters.flagOf(sent), acknowledgement(message.qos(), message.id()));
      }
      case PUBREL ->
          reply(
              MqttMessageType.PUBCOMP,
              ((MqttMessageIdVariableHeader) packet.variableHeader()).messageId());
      case SUBACK ->
          filters
              .onAnswer((MqttSubAckMessage) packet)
              .ifPresent(refused -> onSubscribed(filters, refused));
      case UNSUBACK -> session.onUnsubscribed();
      case PINGRESP -> {}
      case DISCONNECT -> end(Faults.goodbye(packet), Ending.BROKEN);
      default -> end("it sent " + type + ", which a subscriber is never sent", Ending.BROKEN);
    }
  }

  private void onSubscribed(Subscriptions filters, List<String> refused) {
    String refusals = refused.isEmpty() ? "" : "it refused " + filters.describeWanted();
    if (refused.size() == session.filters().size()) {
      end(refusals, Ending.REFUSED);
    } else {
      state = State.SUBSCRIBED;
      listener.onSubscribed(refusals);
      if (!refused.isEmpty()) {
        after(RESUBSCRIBE_INTERVAL, filters::ask);
      }
    }
  }

  /** A message that is not stored is not acknowledged, so it comes again on the next connection. */
  private Consumer<Log.Outcome> acknowledgement(int qos, int packetId) {
    return outcome -> {
      if (outcome.refusal() != null) {
        end("this broker cannot store its messages: " + outcome.refusal(), Ending.BROKEN);
      } else if (qos > 0) {
        // QoS 2 comes only from a session that some other client made under this id.
        reply(qos == 1 ? MqttMessageType.PUBACK : MqttMessageType.PUBREC, packetId);
      }
    };
  }

  private void reply(MqttMessageType type, int packetId) {
    send(
        new MqttMessage(
            new MqttFixedHeader(type, false, MqttQoS.AT_MOST_ONCE, false, 0),
            MqttMessageIdVariableHeader.from(packetId)));
  }

  private void send(MqttMessage packet) {
    if (state != State.ENDED) {
      var unused = channel.writeAndFlush(packet);
    }
  }

  private void onDiskCaughtUp() {
    diskIsBehind = false;
    adjustReading();
  }

  private void adjustReading() {
    channel.config().setAutoRead(!diskIsBehind && channel.isWritable());
  }

  private void onHungUp() {
    if (state == State.CONNECTING) {
      end("it hung up without an answer; check the scheme and the port", Ending.NOT_UNDERSTOOD);
    } else if (state == State.SUBSCRIBING && subscriptions != null) {
      end("it hung up when asked for " + subscriptions.describeWanted(), Ending.REFUSED);
    } else {
      end("it hung up", Ending.BROKEN);
    }
  }

  private void end(String reason, Ending ending) {
    if (state != State.ENDED) {
      state = State.ENDED;
      var unused = channel.close();
      listener.onEnded(reason, ending);
    }
  }

  private void after(Duration delay, Runnable task) {
    var timer = channel.eventLoop().schedule(task, delay.toMillis(), MILLISECONDS);
    channel.closeFuture().addListener(closed -> timer.cancel(false));
  }
}
