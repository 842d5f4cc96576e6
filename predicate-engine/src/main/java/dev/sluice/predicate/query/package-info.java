/**
 * The query language: {@link dev.sluice.predicate.query.Query} reads SQL into immutable {@link
 * dev.sluice.predicate.query.Expr} trees, which print as SQL again.
 */
@NullMarked
package dev.sluice.predicate.query;

import org.jspecify.annotations.NullMarked;
