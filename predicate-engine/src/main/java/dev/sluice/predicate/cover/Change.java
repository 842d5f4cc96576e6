package dev.sluice.predicate.cover;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.query.FieldSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The difference between two states of a {@link Cover}.
 *
 * @param added new terms, which both ends number from 0 in the order they are added
 * @param removed the numbers of terms that earlier changes added
 * @param fields the new fields, or null if they stay as they are
 */
public record Change(List<Term> added, List<Integer> removed, @Nullable FieldSet fields) {
  /** No difference. */
  public static final Change NONE = new Change(List.of(), List.of(), null);

  /** Makes a change, with its own copy of the lists. */
  public Change {
    added = List.copyOf(added);
    removed = List.copyOf(removed);
  }

  /** Returns whether there is nothing to send. */
  public boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty() && fields == null;
  }
}
