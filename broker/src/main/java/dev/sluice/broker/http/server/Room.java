package dev.sluice.broker.http.server;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that requests may take between their first byte and their answer. Thread-safe. */
public final class Room {
  /** What any request may take however full the room is, so that large ones cannot shut it out. */
  static final int FREE_BYTES = 8 << 10;

  private final long limitBytes;
  private final AtomicLong takenBytes = new AtomicLong();

  Room(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Counts bytes as taken or, if negative, as given back. */
  void take(long bytes) {
    takenBytes.addAndGet(bytes);
  }

  boolean isHalfFull() {
    return takenBytes.get() > limitBytes / 2;
  }

  boolean isFull() {
    return takenBytes.get() > limitBytes;
  }
}
