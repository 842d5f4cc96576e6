/** DEDUP beside a Caffeine set, and its filter beside the three in Table I of its paper. */
@NullMarked
package dev.sluice.benchmarks.dedup;

import org.jspecify.annotations.NullMarked;
