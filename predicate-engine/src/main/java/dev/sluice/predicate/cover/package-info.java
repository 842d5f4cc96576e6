/**
 * What a link carries. A {@link dev.sluice.predicate.cover.Cover} is a predicate that every
 * subscription behind the link implies, with every field that they need. One end widens and narrows
 * it, and sends each {@link dev.sluice.predicate.cover.Change} to the other, which filters by it.
 */
@NullMarked
package dev.sluice.predicate.cover;

import org.jspecify.annotations.NullMarked;
