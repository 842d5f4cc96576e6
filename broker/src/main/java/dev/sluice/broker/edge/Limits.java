package dev.sluice.broker.edge;

import dev.sluice.predicate.cover.Budget;

/**
 * The core's ceilings. Bytes are of readings in memory. {@link Counter} counts how often each is
 * reached.
 *
 * @param cacheBytes recent slices kept for readers that lag; past it the oldest go
 * @param heldBytes slices held for readers that have stalled; past it the flow that stalled first
 *     is closed, and asked for again later
 * @param windowBytes what a flow or a client may be sent ahead of its credit; past it the sender
 *     waits
 * @param unstoredBytes published batches that wait for the disk; past it publishers are not read
 * @param overshootBytes how far past that they may go, as each publisher's last batch comes in;
 *     past it a publisher's connection is refused, and it sends the batch again later
 * @param stateBytes what windows, joins and DEDUP may each keep in memory; past it they spill
 * @param nearReadings how far apart two positions may be and still share a flow
 * @param queries open queries; past it a subscription is refused
 * @param queryBytes the memory of open queries; past it a subscription is refused
 * @param streams origins stored here; past it a new stream is refused
 * @param connections clients and links; past it a connection is refused
 * @param flowsPerLink flows that one neighbour may open; past it a flow is ended
 * @param cover the boxes of a link's cover, past which they merge, and the work of exact matching
 */
public record Limits(
    long cacheBytes,
    long heldBytes,
    long windowBytes,
    long unstoredBytes,
    long overshootBytes,
    long stateBytes,
    long nearReadings,
    int queries,
    long queryBytes,
    int streams,
    int connections,
    int flowsPerLink,
    Budget cover) {
  /** The most streams that an edge stores, since every backbone broker must keep track of them. */
  public static final int EDGE_STREAMS = 10_000;

  private static final long MEGABYTE = 1 << 20;
  private static final long HEAP_BYTES_PER_QUERY = 2048;
  private static final long HEAP_BYTES_PER_STREAM = 16 << 10;
  private static final long HEAP_BYTES_PER_CONNECTION = 16 << 10;
  private static final long MIN_CONNECTIONS = 16;

  /** For the log's files, the libraries, and the connections that are being refused. */
  private static final long RESERVED_FILES = 768;

  /** Returns the limits for a broker with this much heap, that may open any number of files. */
  public static Limits forHeap(long heapBytes) {
    return of(heapBytes, Long.MAX_VALUE);
  }

  /** Returns the limits for a broker with this much heap, that may have so many files open. */
  public static Limits of(long heapBytes, long openFiles) {
    long sockets = Math.max(MIN_CONNECTIONS, openFiles - RESERVED_FILES);
    long share = Math.min(32 * MEGABYTE, heapBytes / 10);
    int queries = (int) Math.min(Integer.MAX_VALUE, heapBytes / HEAP_BYTES_PER_QUERY);
    return new Limits(
        share,
        share,
        4 * MEGABYTE,
        share,
        heapBytes / 8,
        heapBytes / 8,
        16_384,
        queries,
        heapBytes / 5 * 2,
        (int) Math.min(100_000, heapBytes / HEAP_BYTES_PER_STREAM),
        (int) Math.min(50_000, Math.min(sockets, heapBytes / HEAP_BYTES_PER_CONNECTION)),
        250_000,
        Budget.DEFAULT);
  }
}
