/** The durable, ordered log of each stream published at this broker. */
@NullMarked
package dev.sluice.broker.log;

import org.jspecify.annotations.NullMarked;
