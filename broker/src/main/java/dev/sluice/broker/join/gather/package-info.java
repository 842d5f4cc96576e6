/** Brings every reading that may pair to the subscriber's broker, in as few bytes as it can. */
@NullMarked
package dev.sluice.broker.join.gather;

import org.jspecify.annotations.NullMarked;
