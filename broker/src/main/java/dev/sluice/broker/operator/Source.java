package dev.sluice.broker.operator;

import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Reader;

/**
 * The part of an origin that a query reads.
 *
 * @param start where the subscription started; earlier readings do not exist for it
 * @param position that of the last checkpoint, or at first the start. If the log has branched it is
 *     the branch, and any later position in the saved state must be taken to mean this one
 * @param end where a one-time query stops, or {@link Reader#ENDLESS}. It may turn finite once
 */
public record Source(Origin origin, long start, long position, long end) {}
