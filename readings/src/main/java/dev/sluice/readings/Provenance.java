package dev.sluice.readings;

/** Where a batch came from. It spares each reading from carrying its origin and id. */
public interface Provenance {
  /** Returns the name of the broker that the readings were published to. */
  String originName();

  /** Returns the id of the reading at a position of the origin's log. */
  String idAt(long position);
}
