/**
 * Moves partial results from origins to the brokers that want them.
 *
 * <pre>
 * log ─▶ Tap ══▶ Feed ─▶ Receiver ─▶ Tap ══▶ Feed ─▶ Receiver ─▶ operator
 *   origin          a broker on the way         the subscriber's broker
 * </pre>
 *
 * A tap cuts an origin's log into consecutive slices, and sends each as the partials of its
 * readings. A feed pulls them, once for all the receivers that agree in filter and grouping. All is
 * soft state: a slice is a function of the log and a range, so any of it can be asked for again.
 */
@NullMarked
package dev.sluice.broker.window.exchange;

import org.jspecify.annotations.NullMarked;
