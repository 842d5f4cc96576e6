/** Computes expressions over batches: {@link dev.sluice.predicate.eval.Evaluator} is the way in. */
@NullMarked
package dev.sluice.predicate.eval;

import org.jspecify.annotations.NullMarked;
