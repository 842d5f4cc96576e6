/** Connections as the core uses them: who is at the other end, and when there is room to send. */
@NullMarked
package dev.sluice.broker.link;

import org.jspecify.annotations.NullMarked;
