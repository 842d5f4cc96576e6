/**
 * What operators, functions and casts mean for single values. The parser folds constants with these
 * and the evaluator runs them, so the two cannot disagree. Nothing here throws on a reading: a
 * value that does not fit gives null.
 */
@NullMarked
package dev.sluice.predicate.scalar;

import org.jspecify.annotations.NullMarked;
