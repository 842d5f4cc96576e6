/**
 * {@code sluice trust}: makes, revokes and lists credentials. It works on files alone, and is all
 * that uses Bouncy Castle, so no broker or client loads that.
 */
@NullMarked
package dev.sluice.cli.trust;

import org.jspecify.annotations.NullMarked;
