/**
 * What windows, joins and {@code DEDUP} stand on. An {@link dev.sluice.broker.operator.Operator}
 * runs one query at the subscriber's broker, and holds soft state alone: the subscriber's cursor
 * and the origins' logs are enough to take it up again anywhere.
 */
@NullMarked
package dev.sluice.broker.operator;

import org.jspecify.annotations.NullMarked;
