/** Joins between sites: the paper's tables, real flights, and a live join with a long history. */
@NullMarked
package dev.sluice.benchmarks.join;

import org.jspecify.annotations.NullMarked;
