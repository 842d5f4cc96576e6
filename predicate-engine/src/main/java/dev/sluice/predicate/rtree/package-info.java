/** An R-tree of any number of dimensions that can change while in use. It knows nothing of SQL. */
@NullMarked
package dev.sluice.predicate.rtree;

import org.jspecify.annotations.NullMarked;
