/**
 * A whole broker as single-threaded state machines. It is handed its clock, log and connections, so
 * that a network of them runs inside a seeded simulation as it does on Netty and RocksDB.
 */
@NullMarked
package dev.sluice.broker.core;

import org.jspecify.annotations.NullMarked;
