/**
 * What is decided and known about streams: their definitions, the checks that those put on
 * readings, and the fields that origins have seen. Decisions need no coordinator: any broker makes
 * them, even while cut off, and all come to agree.
 */
@NullMarked
package dev.sluice.broker.catalog;

import org.jspecify.annotations.NullMarked;
