/**
 * Readings, and batches of them stored by column.
 *
 * <p>Programs meet {@link dev.sluice.readings.Reading}. Inside Sluice, readings travel as a {@link
 * dev.sluice.readings.Batch}, so that work and allocation are per batch. A batch describes its own
 * columns, and each cell its own {@link dev.sluice.readings.Kind}, because real devices drift.
 */
@NullMarked
package dev.sluice.readings;

import org.jspecify.annotations.NullMarked;
