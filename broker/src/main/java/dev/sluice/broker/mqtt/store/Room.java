package dev.sluice.broker.mqtt.store;

/** A ceiling on the memory of one kind of state. */
public final class Room {
  private final long limitBytes;
  private long takenBytes;

  /** Makes an empty one. */
  public Room(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns whether so much more would stay under the ceiling. Less always does. */
  public boolean fits(long bytes) {
    return bytes <= 0 || takenBytes + bytes <= limitBytes;
  }

  /** Counts bytes whether or not they fit, or with a negative number gives them back. */
  public void take(long bytes) {
    takenBytes += bytes;
  }
}
