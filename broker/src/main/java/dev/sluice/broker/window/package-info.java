/**
 * Runs {@code WINDOW} queries at the subscriber's broker: merges the origins' partial results, and
 * decides when to send a window's rows, and when to correct them. See {@code docs/windows.md}.
 */
@NullMarked
package dev.sluice.broker.window;

import org.jspecify.annotations.NullMarked;
