/**
 * Conditions as geometry. {@link dev.sluice.predicate.box.Terms} turns a WHERE clause into a
 * disjunction of terms; a term is a box and a residual test for what a box cannot say; a box gives
 * each of some fields a side; a side is a set of values.
 *
 * <p>Everything here is immutable and safe to share between threads.
 */
@NullMarked
package dev.sluice.predicate.box;

import org.jspecify.annotations.NullMarked;
