package dev.sluice.readings;

/** What Sluice knows about a reading besides its fields. No published name collides with these. */
public enum Meta {
  /** {@code @time}: the reading's time field, else its arrival. Cells are {@link Kind#TIME}. */
  TIME,
  /** The reading's place in its origin's log. Cells are {@link Kind#INTEGER}, and rise. */
  POSITION,
  /** {@code @origin}: the broker it was published to. Comes from the {@link Provenance}. */
  ORIGIN,
  /** {@code @id}: text that is unique and stable. Comes from the {@link Provenance}. */
  ID
}
