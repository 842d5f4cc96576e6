package dev.sluice.broker.mqtt.delivery;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Wire;
import dev.sluice.broker.mqtt.store.Message;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection as a subscriber's messages see it: held to the terms that its client has set. */
public final class Outlet {
  /** An alias keeps its topic in memory, so a long topic gets none. */
  private static final int MAX_ALIASED_CHARS = 256;

  private final Wire wire;
  private final Packet.Terms terms;
  private final Map<String, Integer> aliases = new HashMap<>();
  private boolean held = true;

  /** Makes one that is held. */
  public Outlet(Wire wire, Packet.Terms terms) {
    this.wire = wire;
    this.terms = terms;
  }

  /**
   * Keeps messages from overtaking a CONNACK or a SUBACK that is in the making, or lets them go.
   */
  public void setHeld(boolean held) {
    this.held = held;
  }

  boolean isWritable() {
    return !held && wire.isWritable();
  }

  /** See {@link Wire#takesLarge}. The message is null while the log alone has it. */
  boolean takesLarge(@Nullable Message message) {
    return wire.takesLarge(message == null ? null : message.payload());
  }

  int receiveMaximum() {
    return terms.receiveMaximum();
  }

  void send(Packet.Ack ack) {
    wire.send(ack);
  }

  /** Sends a message, unless it is too large for the client. The first topics get aliases. */
  boolean send(Packet.Publish message) {
    Packet.Publish aliased = aliased(message);
    Packet.Publish packet = fits(aliased) ? aliased : message;
    if (!fits(packet)) {
      return false;
    } else if (packet.alias() > aliases.size()) {
      aliases.put(packet.topic(), packet.alias());
    }
    wire.send(packet);
    return true;
  }

  private Packet.Publish aliased(Packet.Publish message) {
    int most = Math.min(terms.topicAliasMaximum(), Packet.TOPIC_ALIAS_MAXIMUM);
    Integer known = most == 0 ? null : aliases.get(message.topic());
    if (known != null) {
      return message.aliased(known, "");
    }
    return aliases.size() < most && message.topic().length() <= MAX_ALIASED_CHARS
        ? message.aliased(aliases.size() + 1, message.topic())
        : message;
  }

  private boolean fits(Packet.Publish packet) {
    return terms.maximumPacketBytes() == Long.MAX_VALUE
        || packet.bytes() <= terms.maximumPacketBytes();
  }
}
