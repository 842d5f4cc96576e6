package dev.sluice.broker.join.gather;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Join;
import dev.sluice.predicate.query.Query;

/**
 * All that one side's origins are asked for. Joins that differ only in their aliases, in conditions
 * across the sides, or in what they compute from the same fields, have equal ones.
 *
 * @param keys its outputs are the key, and its WHERE the filter
 */
public record SideSpec(Query keys, FieldSet fields, long withinNanos) {
  /** Returns a side's, with a further condition on its stream. */
  public static SideSpec of(Join join, Join.Side side, Expr condition) {
    return new SideSpec(side.keys().and(condition), side.fields(), join.withinNanos());
  }
}
