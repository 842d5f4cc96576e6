package dev.sluice.broker.client;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.sharing.Slice;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.index.Matches;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of a lane's queries each reading of a slice satisfies.
 *
 * <p>One pass through the stream's index answers for every lane, and is kept for those that come to
 * the slice later. A lone query is run by column instead, which is faster while there are few.
 */
final class Matcher {
  private static final int MAX_SCANNED_QUERIES = 16;
  private static final int MAX_MATCHES_PER_PASS = 1 << 17;
  private static final int MAX_KEPT_PASSES = 256;
  private static final int BYTES_PER_MATCH = 16;
  private static final Hits NO_HITS = new Hits();

  /** A lane's hits, which are complete for the rows asked for up to {@code toRow}. */
  record Result(Hits hits, int toRow) {}

  private record Pass(
      StreamQueries stream,
      long number,
      int fromRow,
      int toRow,
      Map<Lane, Hits> hits,
      long bytes) {}

  private final Context context;
  private final Matches matches = new Matches(MAX_MATCHES_PER_PASS);
  private final Map<Slice, Pass> passes = new LinkedHashMap<>();
  private long keptBytes;
  private long passCount;

  Matcher(Context context) {
    this.context = context;
  }

  /** Returns the number of the latest pass. A lane whose queries change can use only later ones. */
  long latestPass() {
    return passCount;
  }

  /** Matches from {@code fromRow} on: up to {@code toRow}, or at least one row. */
  Result match(Lane lane, Slice slice, int fromRow, int toRow) {
    StreamQueries stream = lane.streamQueries();
    OpenQuery only = lane.onlyQuery();
    if (only != null
        && (stream.index.size() <= MAX_SCANNED_QUERIES || !lane.relay().isNearHead(slice.to()))) {
      int[] rows = new int[toRow - fromRow];
      Arrays.setAll(rows, i -> fromRow + i);
      int count = new Evaluator(slice.batch()).filter(only.item().where(), rows, rows.length);
      return new Result(new Hits(rows, count, only), toRow);
    }
    Pass pass = passes.get(slice);
    if (pass == null
        || pass.number <= lane.changedAfterPass()
        || fromRow < pass.fromRow
        || fromRow >= pass.toRow) {
      pass = pass(lane, slice, fromRow);
      keep(slice, pass);
    }
    return new Result(pass.hits.getOrDefault(lane, NO_HITS), Math.min(toRow, pass.toRow));
  }

  /** Drops the passes through an index that has no queries left, since they keep it in memory. */
  void forgetAll(StreamQueries stream) {
    for (Iterator<Pass> kept = passes.values().iterator(); kept.hasNext(); ) {
      Pass pass = kept.next();
      if (pass.stream.equals(stream)) {
        forget(pass);
        kept.remove();
      }
    }
  }

  private Pass pass(Lane first, Slice slice, int fromRow) {
    StreamQueries stream = first.streamQueries();
    stream.index.match(new Evaluator(slice.batch()), fromRow, slice.batch().size(), matches);
    Map<Lane, Hits> hits = new HashMap<>();
    long count = 0;
    for (int row = fromRow; row < matches.toRow(); row++) {
      for (int i = matches.start(row), end = matches.end(row); i < end; i++, count++) {
        OpenQuery query = stream.get(matches.id(i));
        Lane lane = query.part().laneAt(first.relay());
        if (lane != null) {
          Hits laneHits = lane.gathering;
          if (laneHits == null) {
            laneHits = new Hits();
            lane.gathering = laneHits;
            hits.put(lane, laneHits);
          }
          laneHits.add(row, query);
        }
      }
    }
    hits.keySet().forEach(lane -> lane.gathering = null);
    long bytes = slice.batch().weight() + count * BYTES_PER_MATCH;
    return new Pass(stream, ++passCount, fromRow, matches.toRow(), hits, bytes);
  }

  private void keep(Slice slice, Pass pass) {
    forget(passes.remove(slice));
    passes.put(slice, pass);
    keptBytes += pass.bytes;
    Iterator<Map.Entry<Slice, Pass>> oldestFirst = passes.entrySet().iterator();
    while (passes.size() > 1) {
      Map.Entry<Slice, Pass> oldest = oldestFirst.next();
      if (!oldest.getKey().isForgotten()
          && passes.size() <= MAX_KEPT_PASSES
          && keptBytes <= context.limits().cacheBytes() / 2) {
        return;
      }
      forget(oldest.getValue());
      oldestFirst.remove();
    }
  }

  private void forget(@Nullable Pass pass) {
    keptBytes -= pass == null ? 0 : pass.bytes;
  }
}
