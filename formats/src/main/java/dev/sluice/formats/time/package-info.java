/** Reads times as devices and people write them, and prints them as ISO 8601. */
@NullMarked
package dev.sluice.formats.time;

import org.jspecify.annotations.NullMarked;
