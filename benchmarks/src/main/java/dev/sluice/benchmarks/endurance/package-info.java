/** What a broker costs when left alone for long: in memory, in disk writes and on its link. */
@NullMarked
package dev.sluice.benchmarks.endurance;

import org.jspecify.annotations.NullMarked;
