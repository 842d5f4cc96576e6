/** The {@code sluice} command. Each subcommand has a package below this one. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
