package dev.sluice.client;

/**
 * A change in a peer's connection.
 *
 * @param kind what happened
 * @param address the broker's {@code host:port}
 * @param detail the broker's name if it is now connected, else the cause
 */
public record ConnectionEvent(Kind kind, String address, String detail) {
  /** What can happen to a connection. */
  public enum Kind {
    /** A broker has answered, for the first time or again. */
    CONNECTED,
    /** The connection is lost. The peer keeps its work, and dials again. */
    DISCONNECTED,
    /**
     * No broker answered within {@link PeerOptions#giveUpAfter}, or all refused the credentials.
     * The peer is of no more use.
     */
    GAVE_UP
  }

  /** Returns the event as a sentence. */
  @Override
  public String toString() {
    return switch (kind) {
      case CONNECTED -> "connected to broker '" + detail + "' at " + address;
      case DISCONNECTED -> "lost the broker at " + address + " (" + detail + "); reconnecting";
      case GAVE_UP -> "gave up on the broker at " + address + " (" + detail + ")";
    };
  }
}
