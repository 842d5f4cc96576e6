/**
 * Partial results, and tables of them that spill to disk. Merging partials is exact, so the answer
 * is the same to the last bit however readings were split and in whatever order they meet. Whatever
 * here is mutable belongs to one {@link dev.sluice.broker.operator.Strand}.
 */
@NullMarked
package dev.sluice.broker.window.partial;

import org.jspecify.annotations.NullMarked;
