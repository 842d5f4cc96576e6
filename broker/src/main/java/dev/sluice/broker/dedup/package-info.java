/**
 * {@code DEDUP}. Each origin sifts its own log in order (Sieve), and the broker of the subscriber
 * pulls what is kept, a page at a time (Tributary). With several origins their verdicts are only
 * advice: that broker judges every reading again (Arbiter), and notes in the cursor the order in
 * which it did (History), so that any broker can come to the same decisions.
 */
@NullMarked
package dev.sluice.broker.dedup;

import org.jspecify.annotations.NullMarked;
