package dev.sluice.predicate.query;

import static java.lang.String.CASE_INSENSITIVE_ORDER;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.FieldFilter;
import dev.sluice.readings.Meta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which fields of a reading are wanted, which members of those that are not wanted whole, and
 * whether its time is. Wanting a name wants every one that differs from it only in case, since any
 * of them may be the one it resolves to. Immutable.
 */
public final class FieldSet implements FieldFilter {
  /** Nothing. */
  public static final FieldSet NONE = of(false, List.of(), false);

  /** Every field, but neither {@code @time} nor a column of the {@link Envelope}. */
  public static final FieldSet ALL = of(true, List.of(), false);

  /** A member this deep is wanted whole, so that a set stays shallow enough to be sent. */
  private static final int MAX_DEPTH = 8;

  private final boolean all;
  private final List<String> names;
  private final String[] caseless;
  private final Map<String, FieldSet> parts;
  private final boolean time;

  private FieldSet(boolean all, List<String> names, Map<String, FieldSet> parts, boolean time) {
    this.all = all;
    this.names = names;
    this.parts = parts;
    this.time = time;
    caseless = names.toArray(new String[0]);
    Arrays.sort(caseless, CASE_INSENSITIVE_ORDER);
  }

  /** Returns the set of those named, whole, and of every field if {@code all}. */
  public static FieldSet of(boolean all, Collection<String> names, boolean time) {
    return of(all, names, Map.of(), time);
  }

  /** Returns the set that has these {@link #parts}. */
  public static FieldSet of(
      boolean all, Collection<String> names, Map<String, FieldSet> parts, boolean time) {
    Builder builder = new Builder();
    names.forEach(name -> builder.add(name, parts.get(name)));
    return builder.build(all, time);
  }

  /** Returns what an expression reads. */
  public static FieldSet of(Expr expr) {
    return of(false, List.of(expr));
  }

  static FieldSet of(boolean all, List<Expr> exprs) {
    Builder builder = new Builder();
    boolean time = false;
    List<Expr> pending = new ArrayList<>(exprs);
    while (!pending.isEmpty()) {
      Expr expr = pending.remove(pending.size() - 1);
      if (!(expr instanceof Path path)) {
        pending.addAll(expr.children());
      } else if (path.meta() == null) {
        builder.add(path.field(), membersOf(path.steps(), 1));
      } else {
        time |= path.meta() == Meta.TIME;
      }
    }
    return builder.build(all, time);
  }

  /** Returns the members that some steps pass through, or null if they name none. */
  private static @Nullable FieldSet membersOf(List<Path.Step> steps, int depth) {
    for (int i = 0; i < steps.size() && depth < MAX_DEPTH; i++) {
      if (steps.get(i) instanceof Path.Member member) {
        Builder builder = new Builder();
        builder.add(member.name(), membersOf(steps.subList(i + 1, steps.size()), depth + 1));
        return builder.build(false, false);
      }
    }
    return null;
  }

  /** Returns whether every field is wanted. */
  public boolean isAll() {
    return all;
  }

  /** Returns the wanted names, sorted; only the envelope's if {@link #isAll}. */
  public List<String> names() {
    return names;
  }

  /** Returns what is wanted of each of the {@link #names} that is not wanted whole. */
  public Map<String, FieldSet> parts() {
    return parts;
  }

  /** Returns whether {@code @time} is wanted. */
  public boolean time() {
    return time;
  }

  @Override
  public boolean wants(String field) {
    return (all && !Envelope.has(field))
        || Arrays.binarySearch(caseless, field, CASE_INSENSITIVE_ORDER) >= 0;
  }

  @Override
  public @Nullable FieldSet inside(String field) {
    return parts.get(field);
  }

  /** Returns whether this wants all that the other does. */
  public boolean containsAll(FieldSet other) {
    if ((other.time && !time) || (other.all && !all)) {
      return false;
    }
    for (String name : other.caseless) {
      if (!contains(name, other.inside(name))) {
        return false;
      }
    }
    return true;
  }

  private boolean contains(String name, @Nullable FieldSet members) {
    FieldSet mine = inside(name);
    return wants(name) && (mine == null || (members != null && mine.containsAll(members)));
  }

  /** Returns what this wants of the fields that another lacks, wholly or in part. */
  public FieldSet beyond(FieldSet other) {
    List<String> lacking =
        names.stream().filter(name -> !other.contains(name, inside(name))).toList();
    return of(all && !other.all, lacking, parts, time && !other.time);
  }

  /** Returns what either wants; this very set if the other adds nothing. */
  public FieldSet union(FieldSet other) {
    return containsAll(other) ? this : union(List.of(other));
  }

  /** Returns what this or any of many others wants, at the cost of one sort. */
  public FieldSet union(Collection<FieldSet> others) {
    Builder builder = new Builder();
    boolean anyAll = all;
    boolean anyTime = time;
    for (FieldSet other : others) {
      anyAll |= other.all;
      anyTime |= other.time;
      for (String name : other.names) {
        if (!contains(name, other.inside(name))) {
          builder.add(name, other.inside(name));
        }
      }
    }
    if (builder.names.isEmpty() && anyAll == all && anyTime == time) {
      return this;
    }
    names.forEach(name -> builder.add(name, inside(name)));
    return builder.build(anyAll, anyTime);
  }

  /** Cuts a batch to the wanted fields, whole. Positions and provenance stay. Copies no cell. */
  public Batch project(Batch batch) {
    Batch cut = batch.keepFields(this::wants);
    return time || cut.meta(Meta.TIME) == null ? cut : cut.withTimes(null);
  }

  /** Takes the unwanted members out of a batch that is about to cross a link. */
  public Batch trim(Batch batch) {
    return parts.isEmpty() ? batch : batch.prune(this);
  }

  /** Lists what is wanted, as paths whose names are spelled by a function. */
  public List<String> paths(UnaryOperator<String> spelling) {
    List<String> paths = new ArrayList<>(all ? List.of("*") : List.of());
    for (String name : names) {
      FieldSet members = inside(name);
      String spelled = spelling.apply(name);
      if (members == null) {
        paths.add(spelled);
      } else {
        members.paths(spelling).forEach(member -> paths.add(spelled + "." + member));
      }
    }
    if (time) {
      paths.add(Path.TIME.field());
    }
    return paths;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FieldSet set
        && all == set.all
        && time == set.time
        && names.equals(set.names)
        && parts.equals(set.parts);
  }

  @Override
  public int hashCode() {
    int hash = names.hashCode() * 4 + (all ? 2 : 0) + (time ? 1 : 0);
    for (FieldSet members : parts.values()) {
      hash = 31 * hash + members.hashCode();
    }
    return hash;
  }

  /** Returns the set as a SELECT list. */
  @Override
  public String toString() {
    return String.join(", ", paths(Quoting::column));
  }

  /** Gathers names. One that is wanted whole in any spelling is wanted whole in all. */
  private static final class Builder {
    final Set<String> names = new TreeSet<>();
    private final Set<String> whole = new TreeSet<>(CASE_INSENSITIVE_ORDER);
    private final Map<String, List<FieldSet>> partly = new TreeMap<>(CASE_INSENSITIVE_ORDER);

    void add(String name, @Nullable FieldSet members) {
      names.add(name);
      if (members == null) {
        whole.add(name);
      } else {
        partly.computeIfAbsent(name, absent -> new ArrayList<>()).add(members);
      }
    }

    FieldSet build(boolean all, boolean time) {
      names.removeIf(name -> all && !Envelope.has(name));
      Map<String, FieldSet> parts = new TreeMap<>(CASE_INSENSITIVE_ORDER);
      for (String name : names) {
        List<FieldSet> members = partly.get(name);
        if (members != null && !whole.contains(name)) {
          parts.computeIfAbsent(name, absent -> NONE.union(members));
        }
      }
      return new FieldSet(
          all,
          List.copyOf(names),
          parts.isEmpty() ? Map.of() : Collections.unmodifiableMap(parts),
          time);
    }
  }
}
