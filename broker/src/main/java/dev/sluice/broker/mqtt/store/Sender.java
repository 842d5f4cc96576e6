package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.topic.Messages;
import java.util.random.RandomGenerator;

/**
 * Who published a message, in one word of its row: the key of a session and, at QoS 2, the packet's
 * identifier. So a message and the memory of having received it are stored in the same write. It is
 * {@link #NOBODY} unless QoS 2 or No Local needs it.
 */
public final class Sender {
  /** No session has this key. */
  public static final long NOBODY = 0;

  static final String ATTRIBUTE = Messages.attribute("sender");

  private Sender() {}

  /** Returns a key for a session. */
  public static long newKey(RandomGenerator random) {
    return random.nextLong(1, Long.MAX_VALUE >> Short.SIZE);
  }

  /** Returns the word for a session and an identifier, which may be 0. */
  public static long of(long session, int packetId) {
    return session << Short.SIZE | packetId;
  }

  /** Returns the word in a row of the log. */
  public static long at(Messages rows, int row) {
    return rows.word(row, ATTRIBUTE);
  }

  /** Returns a word's session. */
  public static long session(long sender) {
    return sender >> Short.SIZE;
  }

  /** Returns a word's identifier, or 0. */
  public static int packetId(long sender) {
    return (int) sender & Packet.MAX_ID;
  }
}
