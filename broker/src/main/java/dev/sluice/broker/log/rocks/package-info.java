/** The log's store in a data folder, on RocksDB. */
@NullMarked
package dev.sluice.broker.log.rocks;

import org.jspecify.annotations.NullMarked;
