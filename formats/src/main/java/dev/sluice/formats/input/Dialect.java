package dev.sluice.formats.input;

import java.nio.charset.Charset;
import java.util.List;

/**
 * How an input is read.
 *
 * @param description the format and its particulars, in words for the user
 * @param columns the names of a table's columns; none for JSON
 * @param header what a file of rejected lines must start with, to be read in the same way
 */
public record Dialect(String description, Charset encoding, List<String> columns, String header) {}
