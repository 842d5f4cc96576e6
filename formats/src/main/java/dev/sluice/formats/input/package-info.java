/**
 * Reads CSV and JSON as people really save them. {@link dev.sluice.formats.input.Input} is the way
 * in. FastCSV and Jackson do the parsing, but for the plainest lines of a table; this package
 * decides the dialect and the types.
 */
@NullMarked
package dev.sluice.formats.input;

import org.jspecify.annotations.NullMarked;
