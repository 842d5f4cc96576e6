package dev.sluice.predicate.query;

import dev.sluice.readings.Envelope;
import dev.sluice.readings.Meta;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Names a value of a reading: a field, something inside one, or a meta name such as {@code @time}.
 * Two paths are equal only if spelled alike, since a reading may hold both spellings.
 */
public final class Path implements Expr, Comparable<Path> {
  /** {@code @time}. */
  public static final Path TIME = new Path(Meta.TIME, "@time", List.of());

  /** {@code @origin}. */
  public static final Path ORIGIN = new Path(Meta.ORIGIN, "@origin", List.of());

  /** {@code @id}. */
  public static final Path ID = new Path(Meta.ID, "@id", List.of());

  /** {@code @topic}. */
  public static final Path TOPIC = of(Envelope.TOPIC);

  /** One step into a nested value. */
  public sealed interface Step {}

  /** {@code .name}. */
  public record Member(String name) implements Step {}

  /** {@code [position]}, where the first element is 1. */
  public record Element(int position) implements Step {}

  /** {@code [*]}. */
  public record Wildcard() implements Step {}

  private final @Nullable String alias;
  private final @Nullable Meta meta;
  private final String field;
  private final List<Step> steps;
  private final Path root;
  private final int lastWildcard;
  private final int hash;

  private Path(@Nullable Meta meta, String field, List<Step> steps) {
    this(null, meta, field, steps);
  }

  private Path(@Nullable String alias, @Nullable Meta meta, String field, List<Step> steps) {
    this.alias = alias;
    this.meta = meta;
    this.field = field;
    this.steps = List.copyOf(steps);
    this.root = steps.isEmpty() ? this : new Path(alias, meta, field, List.of());
    int wildcard = -1;
    for (int i = 0; i < steps.size(); i++) {
      wildcard = steps.get(i) instanceof Wildcard ? i : wildcard;
    }
    this.lastWildcard = wildcard;
    this.hash = field.hashCode() * 31 + steps.hashCode();
  }

  /** Returns the path of a field, or of members nested in it. */
  public static Path of(String field, String... members) {
    return of(field, Arrays.stream(members).<Step>map(Member::new).toList());
  }

  /** Returns the path that takes these steps from a field. */
  public static Path of(String field, List<Step> steps) {
    return new Path(null, field, steps);
  }

  /** Returns the same path on the side of a join that has this alias, or with null on none. */
  public Path on(@Nullable String side) {
    return Objects.equals(side, alias) ? this : new Path(side, meta, field, steps);
  }

  /** Returns the alias of the side that this reads, or null outside a join. */
  public @Nullable String alias() {
    return alias;
  }

  /** Returns what this names if it is a meta name, or null if it starts at a field. */
  public @Nullable Meta meta() {
    return meta;
  }

  /** Returns the name of its column, which may be of the {@link Envelope}; else its meta name. */
  public String field() {
    return field;
  }

  /** Returns the steps that follow the field. */
  public List<Step> steps() {
    return steps;
  }

  /** Returns the path of the top-level field alone. */
  public Path root() {
    return root;
  }

  /** Returns whether no step follows the field. */
  public boolean isTopLevel() {
    return steps.isEmpty();
  }

  /** Returns the index of the last step that is a {@link Wildcard}, or -1. */
  public int lastWildcard() {
    return lastWildcard;
  }

  /** Returns the path cut after its last wildcard. */
  Path elements() {
    return new Path(alias, meta, field, steps.subList(0, lastWildcard + 1));
  }

  @Override
  public List<Expr> children() {
    return List.of();
  }

  /** Orders paths in a way that is the same on every broker, and agrees with equals. */
  @Override
  public int compareTo(Path other) {
    int order = field.compareTo(other.field);
    return order != 0 || equals(other) ? order : sql().compareTo(other.sql());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Path path
            && hash == path.hash
            && meta == path.meta
            && Objects.equals(alias, path.alias)
            && field.equals(path.field)
            && steps.equals(path.steps));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return sql();
  }
}
