package dev.sluice.client.session;

import dev.sluice.proto.wire.Epoch;
import java.util.List;

/** A position in an origin's log, with the lineage in which it is meant. */
record Mark(List<Epoch> epochs, long position) {
  Mark at(long newPosition) {
    return new Mark(epochs, newPosition);
  }
}
