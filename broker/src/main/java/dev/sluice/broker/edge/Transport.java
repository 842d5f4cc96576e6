package dev.sluice.broker.edge;

import dev.sluice.broker.access.Identity;
import dev.sluice.proto.Message;
import java.util.Optional;
import java.util.function.IntConsumer;

/** One connection, as the core sees it: ordered, and lossless until it closes. Used on the loop. */
public interface Transport {
  /** Queues a message, writable or not. It leaves once the loop has no more to add. */
  default void send(Message message) {
    send(message, bytes -> {});
  }

  /** Queues a message, and later tells the meter, on any thread, what it took on the wire. */
  void send(Message message, IntConsumer meter);

  /** Returns whether little is queued. Once this is false, {@link Listener#onWritable} follows. */
  boolean isWritable();

  /** Stops or resumes reading from the other end. Messages already read still arrive. */
  void setReading(boolean reading);

  /**
   * Returns whether the other end is a part of this process. It then cannot vanish without a word,
   * and needs no certificate.
   */
  default boolean isInProcess() {
    return false;
  }

  /** Returns the bytes written to the wire so far. */
  long bytesSent();

  /** Returns the bytes read from the wire so far, those of unfinished frames included. */
  long bytesReceived();

  /** Returns the other end's certificate, if it is that of an edge. */
  default Optional<Identity.Broker> edge() {
    return identity().orElse(null) instanceof Identity.Broker broker && !broker.backbone()
        ? Optional.of(broker)
        : Optional.empty();
  }

  /** Returns the other end's address, for people to read. */
  String address();

  /** Returns what the other end's certificate says, if it showed one. */
  default Optional<Identity> identity() {
    return Optional.empty();
  }

  /**
   * Sends what is queued if that can be done soon, and closes. {@link Listener#onClosed} follows.
   */
  void close();

  /** Hears what happens on a connection, on the loop, and never from inside a call to it. */
  interface Listener {
    /** Takes the next message, and what it took on the wire. */
    void onMessage(Message message, int wireBytes);

    /** The transport has become writable again. */
    void onWritable();

    /** The connection has ended, for this reason. Nothing follows. */
    void onClosed(String reason);
  }
}
