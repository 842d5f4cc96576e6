package dev.sluice.predicate.query;

import java.util.List;

/**
 * {@code JOIN … WITHIN … ON}, taken apart into what each side can do alone and what needs a pair.
 * The paths of {@code on}, {@code sameKeys}, {@code across}, and of the query's outputs and WHERE,
 * each have a side's {@link Path#alias}.
 *
 * @param withinNanos how far apart a pair's times may be, inclusive
 * @param on the ON clause as written
 * @param sameKeys the equalities between the sides, from ON and WHERE alike
 * @param across every other condition that reads both sides
 */
public record Join(Side left, Side right, long withinNanos, Expr on, Expr sameKeys, Expr across)
    implements Operation {
  /**
   * One of a join's two streams.
   *
   * @param keys a plain query of that stream: its outputs are the parts of the key, and its WHERE
   *     is what the join implies for this side alone
   * @param fields what a reading must bring along to be paired and selected
   * @param starred whether {@code *} or {@code alias.*} selects all its fields
   */
  public record Side(String alias, Query keys, FieldSet fields, boolean starred) {
    /** Returns the stream, or the topics, that it reads. */
    public Source source() {
      return keys.sources().get(0);
    }

    /** Returns the stream's name. */
    public String stream() {
      return keys.stream();
    }

    /** Returns the name that {@code *} gives one of its fields, which the other's cannot have. */
    public String label(String field) {
      return Quoting.name(alias) + "." + field;
    }
  }

  /** Returns the left side, then the right. */
  public List<Side> sides() {
    return List.of(left, right);
  }

  @Override
  public List<Expr> reads() {
    return List.of(on);
  }

  @Override
  public String clauses(String where) {
    return " AS %s JOIN %s AS %s WITHIN %s ON %s%s"
        .formatted(
            Quoting.name(left.alias()),
            right.source().sql(),
            Quoting.name(right.alias()),
            Durations.sql(withinNanos),
            on.sql(),
            where);
  }
}
