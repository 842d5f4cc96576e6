/** {@code sluice sub} over a stored stream: thousands of filters at once, and printing it all. */
@NullMarked
package dev.sluice.benchmarks.filters;

import org.jspecify.annotations.NullMarked;
