/** Measures the subscription index, on workloads that the whole-system benchmarks use too. */
@NullMarked
package dev.sluice.benchmarks.match;

import org.jspecify.annotations.NullMarked;
