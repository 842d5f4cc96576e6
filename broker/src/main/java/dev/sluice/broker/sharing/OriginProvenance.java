package dev.sluice.broker.sharing;

import dev.sluice.broker.routing.Origin;
import dev.sluice.readings.Provenance;
import java.util.HexFormat;

/** Gives an origin's readings their {@code @origin} and {@code @id}. Safe on any thread. */
record OriginProvenance(Origin origin, String originName) implements Provenance {
  OriginProvenance(Origin origin) {
    this(origin, origin.site().name());
  }

  // The epoch is part of it because a restored log uses positions again.
  @Override
  public String idAt(long position) {
    long prefix = Long.rotateLeft(origin.id(), 1) ^ origin.lineage().epochAt(position);
    return HexFormat.of().toHexDigits(prefix) + "-" + position;
  }
}
