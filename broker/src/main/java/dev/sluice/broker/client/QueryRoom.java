package dev.sluice.broker.client;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryParser;
import dev.sluice.proto.wire.Subscribe;

/**
 * The memory that open queries share. A count of them would not bound it: one query may be a list
 * of 100,000 ids, or multiply out to hundreds of boxes. The weights are estimates, fitted to heap
 * histograms of a broker. Any thread may use it, since queries are compiled off the loop.
 */
final class QueryRoom {
  private static final int SUBSCRIPTION_BYTES = 1024;
  private static final int STREAM_BYTES = 2048;
  private static final int OPERATOR_BYTES = 64 << 10;
  private static final int OUTPUT_BYTES = 200;
  private static final int TILE_BYTES = 160;
  private static final int TILES_PER_INTERVAL = 4;
  private static final int SIDE_BYTES = 64;
  private static final int BYTES_PER_REQUEST_BYTE = 6;
  private static final int BYTES_PER_TOKEN = 56;
  private static final int PARSING_BYTES_PER_TOKEN = 256;

  /** A text up to this long is not worth a pass to count its tokens. */
  private static final int MAX_GUESSED_CHARS = 1024;

  private static final int GUESSED_CHARS_PER_TOKEN = 3;

  /** Says that a claim was refused. It has no stack trace. */
  static final class Full extends RuntimeException {
    private Full(long limitBytes) {
      super(
          "this broker's queries would pass their limit of %d MiB; give it more heap"
              .formatted(limitBytes >> 20),
          null,
          false,
          false);
    }

    @Override
    public String getMessage() {
      return String.valueOf(super.getMessage());
    }
  }

  private final long limitBytes;
  private long takenBytes;

  QueryRoom(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  synchronized long takenBytes() {
    return takenBytes;
  }

  /** Returns at most how many entries the index makes for a box. */
  private static long tiles(Box box) {
    long longest = 1;
    long combinations = 1;
    for (int i = 0; i < box.size(); i++) {
      int intervals = Math.max(1, box.side(i).size());
      longest = Math.max(longest, intervals);
      combinations = Math.min(combinations * intervals, Integer.MAX_VALUE);
    }
    return Math.min(combinations, TILES_PER_INTERVAL * longest);
  }

  /** One subscription's share. Each method that adds to it throws {@link Full} if it cannot. */
  final class Claim {
    private long bytes;
    private boolean released;

    /** Pays for the queries' texts, and for the cursor. */
    void addRequest(Subscribe request) {
      add(SUBSCRIPTION_BYTES + (long) BYTES_PER_REQUEST_BYTE * request.getSerializedSize());
    }

    /** Parses a query if there is room for its syntax tree, and keeps room for the result. */
    Query parse(QueryParser parser, String sql) {
      long tokens =
          sql.length() <= MAX_GUESSED_CHARS
              ? sql.length() / GUESSED_CHARS_PER_TOKEN
              : Query.countTokens(sql);
      add(tokens * PARSING_BYTES_PER_TOKEN);
      Query query = parser.parse(sql);
      add(tokens * (BYTES_PER_TOKEN - PARSING_BYTES_PER_TOKEN));
      return query;
    }

    void addStream() {
      add(STREAM_BYTES);
    }

    /** Pays for running an operator. What it remembers of the readings has a ceiling of its own. */
    void addOperator() {
      add(OPERATOR_BYTES);
    }

    void addOutputs(int count) {
      add((long) OUTPUT_BYTES * count);
    }

    void addBoxes(Demand demand) {
      long weight = 0;
      for (Term term : demand.terms()) {
        weight += TILE_BYTES * tiles(term.box()) + (long) SIDE_BYTES * term.box().size();
      }
      add(weight);
    }

    /** Gives it all back. Whatever still compiles for it is refused from then on. */
    void release() {
      synchronized (QueryRoom.this) {
        takenBytes -= bytes;
        bytes = 0;
        released = true;
      }
    }

    private void add(long more) {
      synchronized (QueryRoom.this) {
        if (released || more > limitBytes - takenBytes) {
          throw new Full(limitBytes);
        }
        takenBytes += more;
        bytes += more;
      }
    }
  }
}
