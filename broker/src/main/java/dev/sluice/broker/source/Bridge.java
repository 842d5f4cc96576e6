package dev.sluice.broker.source;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.source.Upstream.Setting;
import dev.sluice.proto.wire.Status;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one upstream, for ever, and tells the operator how that is going.
 *
 * <p>Each round offers MQTT 5, then at once 3.1.1 if that was not understood. After a round that
 * fails, the wait doubles. A connection that was up only briefly counts as a failure, so two
 * clients with one id do not throw each other out in a tight loop.
 */
final class Bridge implements Conversation.Listener {
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(250);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);
  private static final Duration STABLE = Duration.ofSeconds(5);

  private final Upstream upstream;
  private final Sources.Host host;
  private final Context context;
  private final RemoteSession session;
  private final Arrivals arrivals;
  private @Nullable Conversation conversation;
  private MqttVersion version;
  private Duration wait = SHORTEST_WAIT;
  private boolean subscribed;
  private long subscribedNanos;
  private String problem = "";
  private boolean stopped;

  Bridge(Upstream upstream, Sources.Host host) {
    this.upstream = upstream;
    this.host = host;
    this.context = host.context();
    this.session = new RemoteSession(upstream, host.log());
    this.arrivals = new Arrivals(upstream, context, host.mqtt());
    this.version = firstVersion();
  }

  void dial() {
    if (!stopped) {
      context.offload(this::readSecrets, this::connect);
    }
  }

  /** Takes no more messages. Those on their way to the disk are still acknowledged. */
  void stop() {
    stopped = true;
    if (conversation != null) {
      conversation.finish();
    }
  }

  Status.Source report() {
    return Status.Source.newBuilder()
        .setUrl(upstream.toString())
        .addAllFilters(upstream.filters())
        .setClientId(session.clientId())
        .setSubscribed(subscribed)
        .setVersion(subscribed ? versionName() : "")
        .setMessages(arrivals.stored())
        .setProblem(problem)
        .build();
  }

  @Override
  public void onSubscribed(String refusals) {
    if (!subscribed) {
      subscribed = true;
      subscribedNanos = context.loop().nanos();
      tell(Event.Kind.SOURCE_UP, "is subscribed to, by MQTT " + versionName());
    }
    if (!refusals.isEmpty() && !refusals.equals(problem)) {
      tell(Event.Kind.SOURCE_REFUSED, "gives only part of what is wanted: " + refusals);
    }
    problem = refusals;
  }

  @Override
  public void onEnded(String reason, Conversation.Ending ending) {
    conversation = null;
    if (ending == Conversation.Ending.NOT_UNDERSTOOD
        && version == MqttVersion.MQTT_5
        && upstream.get(Setting.VERSION).isEmpty()) {
      version = MqttVersion.MQTT_3_1_1;
      dial();
      return;
    }
    if (!stopped && (subscribed || !reason.equals(problem))) {
      tell(
          ending == Conversation.Ending.REFUSED
              ? Event.Kind.SOURCE_REFUSED
              : Event.Kind.SOURCE_DOWN,
          "is not being read: " + reason);
    }
    if (subscribed && context.since(subscribedNanos).compareTo(STABLE) >= 0) {
      wait = SHORTEST_WAIT;
    }
    subscribed = false;
    problem = reason;
    version = firstVersion();
    long jittered = context.random().nextLong(wait.toNanos() / 2, wait.toNanos());
    context.loop().schedule(Duration.ofNanos(jittered), this::dial);
    wait = Duration.ofNanos(Math.min(2 * wait.toNanos(), LONGEST_WAIT.toNanos()));
  }

  private Secrets readSecrets() {
    try {
      return new Secrets(upstream);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private void connect(@Nullable Secrets secrets, @Nullable Throwable failure) {
    if (secrets == null) {
      fail(
          requireNonNull(failure).getCause() instanceof UncheckedIOException known
              ? String.valueOf(known.getMessage())
              : Faults.describe(failure));
    } else {
      host.network()
          .reach(upstream.host(), upstream.port(), channel -> talk(channel, secrets), this::fail);
    }
  }

  private void talk(SocketChannel channel, Secrets secrets) {
    if (!channel.isActive()) {
      fail("it hung up");
    } else if (stopped || host.isOwnDoor(channel)) {
      var unused = channel.close();
      fail("that address is this broker itself");
    } else {
      conversation = new Conversation(channel, version, session, secrets.password, arrivals, this);
      Pipeline.lay(channel, upstream, secrets.tls, version, conversation);
    }
  }

  private void fail(String reason) {
    onEnded(reason, Conversation.Ending.BROKEN);
  }

  private MqttVersion firstVersion() {
    boolean older = upstream.get(Setting.VERSION).orElse("5").equals("3.1.1");
    return older ? MqttVersion.MQTT_3_1_1 : MqttVersion.MQTT_5;
  }

  private String versionName() {
    return version == MqttVersion.MQTT_5 ? "5" : "3.1.1";
  }

  private void tell(Event.Kind kind, String news) {
    context.report(
        new Event(kind, upstream.toString(), "The MQTT source " + upstream + " " + news));
  }
}
