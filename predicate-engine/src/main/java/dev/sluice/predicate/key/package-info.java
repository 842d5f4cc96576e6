/** The keys of groups, joins and DEDUP, as bytes and hashes that every broker computes alike. */
@NullMarked
package dev.sluice.predicate.key;

import org.jspecify.annotations.NullMarked;
