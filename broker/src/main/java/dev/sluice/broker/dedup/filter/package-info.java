/** Sets of hashes that take a few bytes a key, and may say "maybe" of one that they lack. */
@NullMarked
package dev.sluice.broker.dedup.filter;

import org.jspecify.annotations.NullMarked;
