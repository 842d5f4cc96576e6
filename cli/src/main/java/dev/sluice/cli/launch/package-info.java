/** What the shell needs of the program: a class-data archive for the launcher, and completion. */
@NullMarked
package dev.sluice.cli.launch;

import org.jspecify.annotations.NullMarked;
