/**
 * What the whole-system benchmarks share: readings, filters, the check of answers, processes and a
 * counting relay.
 */
@NullMarked
package dev.sluice.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
