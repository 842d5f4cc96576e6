package dev.sluice.broker.mqtt.socket;

import java.util.concurrent.atomic.AtomicLong;

/**
 * What the wires of one port hold together. A ceiling for each alone would add up to gigabytes when
 * thousands of clients stall. Any thread may use it.
 */
final class Totals {
  private static final int MAX_INCOMING_BYTES = 1 << 20;
  private static final int MAX_OUTGOING_BYTES = 16 << 20;

  private final AtomicLong incomingBytes = new AtomicLong();
  private final AtomicLong outgoingBytes = new AtomicLong();

  /** Counts packets that wait for the loop, or with a negative weight no longer. */
  void addIncoming(long weight) {
    incomingBytes.addAndGet(weight);
  }

  /** Returns whether decoding should wait for the loop. */
  boolean isLoopBehind() {
    return incomingBytes.get() > MAX_INCOMING_BYTES;
  }

  /** Counts packets or buffers that wait for a socket, or with a negative weight no longer. */
  void addOutgoing(long weight) {
    outgoingBytes.addAndGet(weight);
  }

  /** Returns whether each wire should make do with as little as it can. */
  boolean isCrowded() {
    return outgoingBytes.get() > MAX_OUTGOING_BYTES;
  }
}
