package dev.sluice.broker.http.server;

import java.time.Duration;

/**
 * The HTTP door's ceilings.
 *
 * @param connections past it the connection that has kept the door waiting longest is closed
 * @param memoryBytes heads, bodies and WebSocket messages in memory. Past half of it bodies go to
 *     the disk; past all of it a large head or message is refused
 * @param bodyBytes one body of readings; past it the body is refused
 * @param heldBytes the readings of one body that are checked together before any is stored
 * @param readers open queries; past it one is refused
 * @param stalledReaders readers that have stopped reading; past it the first to stop is dropped
 * @param patience how long a client may take over a head, or over the next kilobyte of a body
 * @param heartbeat how long an open answer may be silent
 */
public record HttpLimits(
    int connections,
    long memoryBytes,
    long bodyBytes,
    int heldBytes,
    int readers,
    int stalledReaders,
    Duration patience,
    Duration heartbeat) {
  /** A request's line, and also its headers. Either may hold a cursor. */
  public static final int HEAD_BYTES = 256 << 10;

  private static final long HEAP_BYTES_PER_READER = 128 << 10;
  private static final long HEAP_BYTES_PER_STALLED_READER = 4 << 20;

  /** Returns the limits for a broker with this much heap, that takes so many connections in all. */
  public static HttpLimits of(long heapBytes, int brokerConnections) {
    int connections = brokerConnections / 2;
    return new HttpLimits(
        connections,
        Math.min(64 << 20, heapBytes / 10),
        4L << 30,
        (int) Math.min(8 << 20, heapBytes / 30),
        (int) Math.min(connections, heapBytes / HEAP_BYTES_PER_READER),
        (int) (heapBytes / HEAP_BYTES_PER_STALLED_READER),
        Duration.ofSeconds(30),
        Duration.ofSeconds(15));
  }
}
