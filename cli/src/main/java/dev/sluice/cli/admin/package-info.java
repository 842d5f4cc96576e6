/** The commands that run a network: {@code sql}, {@code forget} and {@code cancel}. */
@NullMarked
package dev.sluice.cli.admin;

import org.jspecify.annotations.NullMarked;
