/** The {@code pub} command. */
@NullMarked
package dev.sluice.cli.pub;

import org.jspecify.annotations.NullMarked;
