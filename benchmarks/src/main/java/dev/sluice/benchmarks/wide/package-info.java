/** Inputs that nothing was tuned to, through each interface. These find gaps, not headlines. */
@NullMarked
package dev.sluice.benchmarks.wide;

import org.jspecify.annotations.NullMarked;
