/** Prints readings as JSON Lines, as CSV or as a table. */
@NullMarked
package dev.sluice.formats.output;

import org.jspecify.annotations.NullMarked;
