package dev.sluice.broker.join;

import dev.sluice.broker.join.gather.Share;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.operator.Source;

/** One subscriber's view of one origin on one side. */
final class Feed {
  private Source source;
  private Share share;
  private long frontier;
  private long seen;

  Feed(Source source, Share share) {
    this.source = source;
    this.share = share;
    this.frontier = source.start();
  }

  /** Takes the latest of both, and has the origin surveyed further if {@code wantsMore}. */
  void update(Source latest, Share current, boolean wantsMore) {
    seen = Math.max(seen, Math.max(frontier, latest.position()));
    frontier = current.equals(share) ? frontier : latest.start();
    source = latest;
    share = current;
    if (wantsMore) {
      // What lies behind the cursor can still be paired, even if it lies past the query's end.
      frontier = share.survey(new Range(frontier, Math.max(seen, source.end())));
    }
  }

  Source source() {
    return source;
  }

  Share share() {
    return share;
  }

  /** Returns how far its readings have been surveyed, from the start and without a break. */
  long frontier() {
    return frontier;
  }

  /** Returns whether all that the origin is known to hold has been surveyed. */
  boolean isLevel() {
    return share.open() && frontier >= Math.min(source.end(), share.horizon());
  }
}
