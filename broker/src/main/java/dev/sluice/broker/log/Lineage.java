package dev.sluice.broker.log;

import dev.sluice.proto.wire.Epoch;
import java.util.ArrayList;
import java.util.List;

/**
 * The epochs of an origin's log, oldest first. Each start of the log adds one, with a random id, so
 * a disk that was restored or cloned branches off from what its readers have seen.
 */
public record Lineage(List<Epoch> epochs) {
  /** The lineage of a log that has yet to start. */
  public static final Lineage NONE = new Lineage(List.of());

  /** Copies the list. */
  public Lineage {
    epochs = List.copyOf(epochs);
  }

  /** Returns this lineage with a new epoch at the head, in place of one that stored nothing. */
  public Lineage begin(long epochId, long head) {
    List<Epoch> next = new ArrayList<>(epochs);
    next.removeIf(epoch -> epoch.getStart() >= head);
    next.add(Epoch.newBuilder().setId(epochId).setStart(head).build());
    return new Lineage(next);
  }

  /** Returns the id of the latest epoch. */
  public long latest() {
    return epochs.get(epochs.size() - 1).getId();
  }

  /** Returns the id of the epoch in which a position was stored. */
  public long epochAt(long position) {
    int index = epochs.size() - 1;
    while (index > 0 && epochs.get(index).getStart() > position) {
      index--;
    }
    return epochs.get(index).getId();
  }

  /** Returns the position at which an epoch ended: the maximum if it has not, -1 if unknown. */
  public long endOf(long epochId) {
    for (int i = epochs.size() - 1; i >= 0; i--) {
      if (epochs.get(i).getId() == epochId) {
        return startOf(i + 1);
      }
    }
    return -1;
  }

  /** Returns the position before which both lineages hold the same readings. */
  public long agreesUpTo(Lineage other) {
    int shared = 0;
    while (shared < Math.min(epochs.size(), other.epochs.size())
        && epochs.get(shared).equals(other.epochs.get(shared))) {
      shared++;
    }
    return Math.min(startOf(shared), other.startOf(shared));
  }

  private long startOf(int index) {
    return index < epochs.size() ? epochs.get(index).getStart() : Long.MAX_VALUE;
  }
}
