package dev.sluice.broker.mqtt.delivery;

/**
 * The memory of one message, which its deliveries share. It counts once for as long as any backlog
 * queues it, so a subscriber that stalls is charged in full when the others have moved on.
 */
final class Burden {
  private static final int DELIVERY_BYTES = 64;

  private final int messageBytes;
  private int queues;

  Burden(int messageBytes) {
    this.messageBytes = messageBytes;
  }

  /** Returns what one queue keeps alive by having it. */
  int bytes() {
    return DELIVERY_BYTES + messageBytes;
  }

  /** Returns what one more queue would add to the memory of them all. */
  int addedBytes() {
    return queues == 0 ? bytes() : DELIVERY_BYTES;
  }

  /** Notes that a queue has it, and returns the bytes that this adds. */
  int enter() {
    int added = addedBytes();
    queues++;
    return added;
  }

  /** Notes that a queue has let it go, and returns the bytes that this frees. */
  int leave() {
    queues--;
    return addedBytes();
  }
}
