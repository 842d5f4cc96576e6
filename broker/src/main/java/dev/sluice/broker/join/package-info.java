/**
 * Joins between sites. {@code gather} brings the readings that may pair to the subscriber's broker,
 * by asking the {@code site} of each origin. That is all soft state. Which pairs are delivered, and
 * in what order, follows from the cursor alone, so no choice of method can change an answer.
 */
@NullMarked
package dev.sluice.broker.join;

import org.jspecify.annotations.NullMarked;
