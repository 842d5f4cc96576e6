/** Measures {@code sluice pub} on a large file, beside the library that parses it. */
@NullMarked
package dev.sluice.benchmarks.pub;

import org.jspecify.annotations.NullMarked;
