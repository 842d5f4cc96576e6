/**
 * {@code sluice status} and {@code sluice explain}: what a broker says of itself, in words or JSON.
 */
@NullMarked
package dev.sluice.cli.report;

import org.jspecify.annotations.NullMarked;
