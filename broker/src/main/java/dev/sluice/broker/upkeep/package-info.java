/** What a broker that nobody attends does for itself: it minds its disk and its clock. */
@NullMarked
package dev.sluice.broker.upkeep;

import org.jspecify.annotations.NullMarked;
