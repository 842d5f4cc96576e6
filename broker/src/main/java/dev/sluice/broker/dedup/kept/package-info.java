/** What DEDUP remembers of the readings that it has kept, exactly or approximately. */
@NullMarked
package dev.sluice.broker.dedup.kept;

import org.jspecify.annotations.NullMarked;
