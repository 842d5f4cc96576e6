package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.store.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's messages from outside the log. It runs only while its client is connected, and
 * is opened again from its cursor when the client returns. Messages and the cursor after them are
 * saved in one write before any is sent, so none is lost or repeated. Used on the loop.
 */
public interface Feed {
  /** The most messages that may come at once. */
  int MAX_MESSAGES = 4096;

  /** The sink is ready again. */
  void resume();

  /** Stops it. The sink ignores whatever follows. */
  void close();

  /**
   * What is wanted.
   *
   * @param cursor the last that the sink took, or null to start now
   * @param retained whether the client has just asked for the retained values
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Request(Principal principal, String filter, byte @Nullable [] cursor, boolean retained) {}

  /** Takes a feed's messages. It applies the subscription's options, and expiry. */
  interface Sink {
    /** The subscription is in force from a cursor on. The client's SUBACK waits for this. */
    void onOpened(byte[] cursor);

    /**
     * It cannot start, or cannot go on. Past its SUBACK the client is told by being disconnected.
     * The subscription is removed unless the reason is {@link Reason#QUOTA_EXCEEDED} or {@link
     * Reason#SERVER_BUSY}, which may pass.
     */
    void onRefused(Reason reason, String text);

    /** Returns whether it wants more. If not, {@link Feed#resume} follows. */
    boolean isReady();

    /** Takes messages, perhaps none, which are either retained values or live. */
    void onMessages(List<Message> messages, boolean areRetained, byte[] cursorAfter);
  }
}
