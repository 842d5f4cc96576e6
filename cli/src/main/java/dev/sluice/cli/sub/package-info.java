/**
 * {@code sluice sub}: prints a subscription's rows, and keeps its cursor no further on than they.
 */
@NullMarked
package dev.sluice.cli.sub;

import org.jspecify.annotations.NullMarked;
