/** {@code sluice broker}: reads the options from flags, variables and a file, and runs a broker. */
@NullMarked
package dev.sluice.cli.broker;

import org.jspecify.annotations.NullMarked;
