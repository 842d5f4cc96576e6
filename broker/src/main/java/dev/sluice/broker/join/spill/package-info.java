/** A join's sorted sets and stored rows, in memory up to a shared budget and on disk past it. */
@NullMarked
package dev.sluice.broker.join.spill;

import org.jspecify.annotations.NullMarked;
