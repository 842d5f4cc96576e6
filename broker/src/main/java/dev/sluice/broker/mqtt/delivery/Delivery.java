package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.mqtt.packet.Options;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Saver;
import dev.sluice.proto.wire.MqttState.Progress.InFlight;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One message on its way to one subscriber. */
final class Delivery {
  /** The position of a message that cannot be read from the log, and so is saved whole. */
  static final long UNLOGGED = -1;

  /** Where it stands on the client's present connection. */
  enum Stage {
    UNSENT,
    SENT,
    /** At QoS 2, the client has it, and only its identifier is left to release. */
    RECEIVED,
    DONE
  }

  final long position;

  /** Null while the log alone has it. */
  @Nullable Message message;

  int qos;
  boolean retain;
  int[] subscriptionIds = Packet.Publish.NO_IDS;

  /** Whether its message is known to have a {@linkplain Message#isLarge large} payload. */
  boolean isLarge;

  /** What its backlog's queue counts it as. */
  @Nullable Burden burden;

  /** The shared subscription that it came from. */
  @Nullable Group group;

  // Its outbox's.
  Stage stage = Stage.UNSENT;
  int id;
  long ticket = Saver.NO_TICKET;
  boolean mayHaveArrived;
  boolean takesQuota;

  /** Judges its topic, if it was taken under the grants of an earlier connection. */
  @Nullable Predicate<String> mayResend;

  Delivery(long position, @Nullable Message message) {
    this.position = position;
    this.message = message;
    this.isLarge = message != null && message.isLarge();
  }

  /** Returns one that was in flight when it was saved. */
  static Delivery of(InFlight saved) {
    Delivery delivery =
        new Delivery(
            saved.hasPosition() ? saved.getPosition() : UNLOGGED,
            saved.hasContent() ? Message.of(saved.getContent()) : null);
    delivery.id = saved.getId();
    delivery.qos = saved.getQos();
    delivery.retain = saved.getRetain();
    delivery.subscriptionIds = saved.getSubscriptionIdsList().stream().mapToInt(id -> id).toArray();
    delivery.stage = saved.hasPosition() || saved.hasContent() ? Stage.UNSENT : Stage.RECEIVED;
    delivery.mayHaveArrived = true;
    return delivery;
  }

  /**
   * Makes it serve one more subscription. Where several overlap, the client gets one copy, at the
   * highest QoS and with all their identifiers [MQTT-3.3.4-2, MQTT-3.3.4-4].
   */
  Delivery serving(Options options, int publishedQos, boolean publishedRetain) {
    qos = Math.max(qos, Math.min(publishedQos, options.qos()));
    retain |= publishedRetain && options.retainAsPublished();
    if (options.id() != 0) {
      subscriptionIds = Arrays.copyOf(subscriptionIds, subscriptionIds.length + 1);
      subscriptionIds[subscriptionIds.length - 1] = options.id();
    }
    return this;
  }

  InFlight saved() {
    InFlight.Builder saved = InFlight.newBuilder().setId(id).setQos(qos).setRetain(retain);
    for (int subscription : subscriptionIds) {
      saved.addSubscriptionIds(subscription);
    }
    if (group != null && qos == 1) {
      saved.setShare(group.share().toString());
    }
    if (stage != Stage.RECEIVED && position != UNLOGGED) {
      saved.setPosition(position);
    } else if (stage != Stage.RECEIVED && message != null) {
      saved.setContent(message.saved());
    }
    return saved.build();
  }
}
