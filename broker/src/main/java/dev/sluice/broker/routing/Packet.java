package dev.sluice.broker.routing;

import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.List;

/**
 * A question or an answer, as it arrived.
 *
 * @param wireBytes what it took on its last link; 0 if it crossed none
 */
public record Packet(Routed routed, List<Batch> batches, int wireBytes) {}
