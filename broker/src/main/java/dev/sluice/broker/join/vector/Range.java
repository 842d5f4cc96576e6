package dev.sluice.broker.join.vector;

import dev.sluice.proto.wire.JoinRange;

/** The positions of an origin from {@code from} up to, but not including, {@code to}. */
public record Range(long from, long to) {
  /** Returns the range that a message names. */
  public static Range of(JoinRange range) {
    return new Range(range.getFrom(), range.getTo());
  }

  /** Returns it as a message. */
  public JoinRange toWire() {
    return JoinRange.newBuilder().setFrom(from).setTo(to).build();
  }

  public boolean isEmpty() {
    return from >= to;
  }

  /** Returns whether it holds a position. */
  public boolean holds(long position) {
    return position >= from && position < to;
  }

  /** Returns the positions in both, which may be none. */
  public Range within(Range other) {
    return new Range(Math.max(from, other.from), Math.min(to, other.to));
  }

  /** Returns the least range that holds both. */
  public Range span(Range other) {
    return new Range(Math.min(from, other.from), Math.max(to, other.to));
  }
}
