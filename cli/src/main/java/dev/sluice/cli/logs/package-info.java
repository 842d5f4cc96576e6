/** A broker's log: SLF4J, through java.util.logging, to one line an entry on standard error. */
@NullMarked
package dev.sluice.cli.logs;

import org.jspecify.annotations.NullMarked;
