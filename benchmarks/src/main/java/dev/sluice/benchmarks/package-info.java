/** Runs the benchmarks, and reports each figure beside its peer and its target. */
@NullMarked
package dev.sluice.benchmarks;

import org.jspecify.annotations.NullMarked;
