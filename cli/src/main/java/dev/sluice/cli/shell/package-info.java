/** What every subcommand shares: its streams, its exit codes, and how it fails. */
@NullMarked
package dev.sluice.cli.shell;

import org.jspecify.annotations.NullMarked;
