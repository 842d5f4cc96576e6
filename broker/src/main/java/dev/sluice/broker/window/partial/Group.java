package dev.sluice.broker.window.partial;

import dev.sluice.predicate.key.RowKeys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The partials of one key in one pane. Groups are equal, and ordered, by pane and key alone. At a
 * subscriber's broker the panes are whole windows.
 */
public final class Group implements Comparable<Group> {
  /** Itself, its two arrays and its entry in a hash map. */
  private static final int OVERHEAD_BYTES = 128;

  private static final Partial[] NO_PARTIALS = {};

  final Partial[] partials;
  private long pane;
  private byte[] bytes;
  private int from;
  private int to;
  private int hash;

  private Group(long pane, byte[] key, int hash, Partial[] partials) {
    this.pane = pane;
    this.bytes = key;
    this.to = key.length;
    this.hash = hash;
    this.partials = partials;
  }

  /** Returns a group that only serves to find others by. It precedes all others of its pane. */
  static Group probe(long pane) {
    return new Group(pane, new byte[0], 0, NO_PARTIALS);
  }

  /** Makes a probe stand for a key, without copying it. */
  Group aim(long atPane, RowKeys keys, int index) {
    pane = atPane;
    bytes = keys.bytes();
    from = keys.offset(index);
    to = from + keys.length(index);
    hash = (int) keys.hash(index);
    return this;
  }

  /** Makes a probe stand for another group's key. */
  Group aim(long atPane, Group like) {
    pane = atPane;
    bytes = like.bytes;
    from = like.from;
    to = like.to;
    hash = like.hash;
    return this;
  }

  /** Returns a group of the same pane and key that holds these partials. */
  Group with(Partial[] newPartials) {
    return new Group(pane, key(), hash, newPartials);
  }

  /** Returns a probe that does not follow this group, and whose key is short. */
  Group cut(int maxKeyBytes) {
    return new Group(
        pane, Arrays.copyOfRange(bytes, from, Math.min(to, from + maxKeyBytes)), 0, NO_PARTIALS);
  }

  /** Returns the pane's number: its start divided by its step. */
  public long pane() {
    return pane;
  }

  byte[] key() {
    return Arrays.copyOfRange(bytes, from, to);
  }

  /** Takes the readings of a group of the same layout, and returns the bytes that it grew by. */
  long merge(Group other) {
    long before = weight();
    for (int i = 0; i < partials.length; i++) {
      partials[i].merge(other.partials[i]);
    }
    return weight() - before;
  }

  /** Estimates its bytes in memory. */
  public long weight() {
    long weight = OVERHEAD_BYTES + (long) (to - from);
    for (Partial partial : partials) {
      weight += partial.weight();
    }
    return weight;
  }

  @Override
  public int compareTo(Group other) {
    return pane != other.pane
        ? Long.compare(pane, other.pane)
        : Arrays.compareUnsigned(bytes, from, to, other.bytes, other.from, other.to);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Group group
        && pane == group.pane
        && Arrays.equals(bytes, from, to, group.bytes, group.from, group.to);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
