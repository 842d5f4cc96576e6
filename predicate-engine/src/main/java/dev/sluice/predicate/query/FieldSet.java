package dev.sluice.predicate.query;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Which top-level fields of a reading are wanted, and whether its time is. Wanting a name wants
 * every field that differs from it only in case, since any of them may be the one it resolves to.
 * Immutable.
 */
public final class FieldSet {
  /** Nothing. */
  public static final FieldSet NONE = of(false, List.of(), false);

  /** Every field, but neither {@code @time} nor a column of the {@link Envelope}. */
  public static final FieldSet ALL = of(true, List.of(), false);

  private final boolean all;
  private final List<String> names;
  private final String[] caseless;
  private final boolean time;

  private FieldSet(boolean all, List<String> names, boolean time) {
    this.all = all;
    this.names = names;
    this.time = time;
    caseless = names.toArray(new String[0]);
    Arrays.sort(caseless, String.CASE_INSENSITIVE_ORDER);
  }

  /** Returns the set of those named, and of every field if {@code all}. */
  public static FieldSet of(boolean all, Collection<String> names, boolean time) {
    Set<String> sorted = new TreeSet<>(names);
    sorted.removeIf(name -> all && !Envelope.has(name));
    return new FieldSet(all, List.copyOf(sorted), time);
  }

  /** Returns what an expression reads. */
  public static FieldSet of(Expr expr) {
    return of(false, List.of(expr));
  }

  static FieldSet of(boolean all, List<Expr> exprs) {
    List<String> names = new ArrayList<>();
    boolean time = false;
    List<Expr> pending = new ArrayList<>(exprs);
    while (!pending.isEmpty()) {
      Expr expr = pending.remove(pending.size() - 1);
      if (!(expr instanceof Path path)) {
        pending.addAll(expr.children());
      } else if (path.meta() == null) {
        names.add(path.field());
      } else {
        time |= path.meta() == Meta.TIME;
      }
    }
    return of(all, names, time);
  }

  /** Returns whether every field is wanted. */
  public boolean isAll() {
    return all;
  }

  /** Returns the wanted names, sorted; only the envelope's if {@link #isAll}. */
  public List<String> names() {
    return names;
  }

  /** Returns whether {@code @time} is wanted. */
  public boolean time() {
    return time;
  }

  /** Returns whether a field so spelled is wanted. */
  public boolean wants(String field) {
    return (all && !Envelope.has(field))
        || Arrays.binarySearch(caseless, field, String.CASE_INSENSITIVE_ORDER) >= 0;
  }

  /** Returns whether this wants all that the other does. */
  public boolean containsAll(FieldSet other) {
    if ((other.time && !time) || (other.all && !all)) {
      return false;
    }
    for (String name : other.caseless) {
      if (!wants(name)) {
        return false;
      }
    }
    return true;
  }

  /** Returns what either wants; this very set if the other adds nothing. */
  public FieldSet union(FieldSet other) {
    return containsAll(other) ? this : union(List.of(other));
  }

  /** Returns what this or any of many others wants, at the cost of one sort. */
  public FieldSet union(Collection<FieldSet> others) {
    Set<String> every = new HashSet<>();
    boolean anyAll = all;
    boolean anyTime = time;
    for (FieldSet other : others) {
      anyAll |= other.all;
      anyTime |= other.time;
      for (String name : other.names) {
        if (!wants(name)) {
          every.add(name);
        }
      }
    }
    if (every.isEmpty() && anyAll == all && anyTime == time) {
      return this;
    }
    every.addAll(names);
    return of(anyAll, every, anyTime);
  }

  /** Cuts a batch to what is wanted. Positions and provenance stay. Copies no cell. */
  public Batch project(Batch batch) {
    Batch cut = batch.keepFields(this::wants);
    return time || cut.meta(Meta.TIME) == null ? cut : cut.withTimes(null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FieldSet set
        && all == set.all
        && time == set.time
        && names.equals(set.names);
  }

  @Override
  public int hashCode() {
    return names.hashCode() * 4 + (all ? 2 : 0) + (time ? 1 : 0);
  }

  /** Returns the set as a SELECT list. */
  @Override
  public String toString() {
    List<String> items = new ArrayList<>(all ? List.of("*") : List.of());
    names.forEach(name -> items.add(Quoting.column(name)));
    if (time) {
      items.add(Path.TIME.field());
    }
    return String.join(", ", items);
  }
}
