/** The experiments of Kuntschke and Kemper's poster, and covers at the scale of a broker. */
@NullMarked
package dev.sluice.benchmarks.poster;

import org.jspecify.annotations.NullMarked;
