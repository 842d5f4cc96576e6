package dev.sluice.broker.kafka;

import dev.sluice.broker.log.Log;

/** A source, as far as it has been shown to the core. Used on the loop. */
final class Shown {
  final Source source;
  final Arrivals arrivals;

  /** Its head when this holder met it. The records from there on came through a follower. */
  final long firstHead;

  long head;
  boolean isOrigin;
  boolean isRemembered = true;

  /** Odd records before this offset have been counted, as have all from the first head on. */
  long counted;

  Shown(Source source, long head, Arrivals arrivals) {
    this.source = source;
    this.arrivals = arrivals;
    this.firstHead = head;
    this.head = head;
  }

  Log.OriginState state() {
    return source.at(head);
  }
}
