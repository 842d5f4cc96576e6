/** Bloom vectors of keys, and the index that they are made from and tested against. */
@NullMarked
package dev.sluice.broker.join.vector;

import org.jspecify.annotations.NullMarked;
