/** Pairs the readings that have come to the subscriber's broker, in a fixed order. */
@NullMarked
package dev.sluice.broker.join.pair;

import org.jspecify.annotations.NullMarked;
