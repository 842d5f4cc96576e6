/** Sluice and each of its peers, set up to carry readings from a publisher to subscribers. */
@NullMarked
package dev.sluice.benchmarks.contender;

import org.jspecify.annotations.NullMarked;
