package dev.sluice.broker.mqtt.packet;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One client's connection, as the state machines see it. Used on the loop. */
public interface Wire {
  /** Queues a packet, writable or not. It leaves once the loop has no more to add. */
  void send(Packet.ToClient packet);

  /** Returns whether little is queued. Once this is false, {@link Listener#onWritable} follows. */
  boolean isWritable();

  /**
   * Returns whether it has room for a payload of over {@link Packet#LARGE_PAYLOAD_BYTES}. If not,
   * {@link Listener#onWritable} follows.
   *
   * @param payload null if it has yet to be read. One that another wire is sending takes no room
   */
  boolean takesLarge(byte @Nullable [] payload);

  /** Stops or resumes reading. Packets already read still arrive. */
  void setReading(boolean reading);

  /** Returns the client's address, for people to read. */
  String address();

  /** Sends what is queued if that can be done soon, and closes. The listener hears no more. */
  void close();

  /** Hears what happens on a wire, on the loop, and never from inside a call to it. */
  interface Listener {
    /** Takes the next packets. Nothing follows a {@link Packet.End}. */
    void onPackets(List<Packet.FromClient> packets);

    /** The wire has become writable again. */
    void onWritable();
  }
}
