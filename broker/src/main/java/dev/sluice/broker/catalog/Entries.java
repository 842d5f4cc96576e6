package dev.sluice.broker.catalog;

import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.CatalogEntry.Create;
import dev.sluice.proto.wire.CatalogEntry.Drop;
import dev.sluice.proto.wire.CatalogEntry.Standing;
import dev.sluice.proto.wire.Version;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * What entries mean. Each part merges by taking the greater in a total order, so brokers that have
 * heard the same decisions agree, whatever the order and however often.
 */
final class Entries {
  static final Comparator<Version> ORDER =
      Comparator.comparingLong(Version::getCounter).thenComparingLong(Version::getBroker);

  // A broker whose disk went back to an older copy may use a version twice, so contents count too.
  private static final Comparator<Create> CREATES =
      Comparator.comparing(Create::getVersion, ORDER).thenComparing(Create::getSql);
  private static final Comparator<Drop> DROPS =
      Comparator.comparing(Drop::getGeneration, ORDER)
          .thenComparing(Drop::getVersion, ORDER)
          .thenComparingLong(Drop::getRequest);
  private static final Comparator<Standing> STANDINGS =
      Comparator.comparing(Standing::getVersion, ORDER).thenComparing(Standing::getForgotten);

  private Entries() {}

  static CatalogEntry ofStream(String stream) {
    return CatalogEntry.newBuilder().setStream(stream).build();
  }

  static CatalogEntry ofBroker(long broker) {
    return CatalogEntry.newBuilder().setBroker(broker).build();
  }

  /** Returns the entry's subject, with nothing decided. */
  static CatalogEntry blank(CatalogEntry entry) {
    return entry.hasStream() ? ofStream(entry.getStream()) : ofBroker(entry.getBroker());
  }

  static String key(CatalogEntry entry) {
    return entry.hasStream() ? "s" + entry.getStream() : "b" + Long.toHexString(entry.getBroker());
  }

  static boolean isOfStream(String key) {
    return key.startsWith("s");
  }

  static CatalogEntry merge(CatalogEntry mine, CatalogEntry theirs) {
    CatalogEntry.Builder merged = mine.toBuilder();
    if (CREATES.compare(theirs.getCreate(), mine.getCreate()) > 0) {
      merged.setCreate(theirs.getCreate());
    }
    if (DROPS.compare(theirs.getDrop(), mine.getDrop()) > 0) {
      merged.setDrop(theirs.getDrop());
    }
    if (STANDINGS.compare(theirs.getStanding(), mine.getStanding()) > 0) {
      merged.setStanding(theirs.getStanding());
    }
    if (!isDefined(merged.build())) {
      merged.clearCreate();
    }
    return merged.build();
  }

  static boolean isDefined(CatalogEntry entry) {
    return ORDER.compare(entry.getCreate().getVersion(), entry.getDrop().getGeneration()) > 0;
  }

  /** Returns the entry's latest decision. For a stream, that names its present generation. */
  static Version latest(CatalogEntry entry) {
    return Stream.of(
            entry.getCreate().getVersion(),
            entry.getDrop().getVersion(),
            entry.getStanding().getVersion())
        .max(ORDER)
        .orElseThrow();
  }

  /** Returns whether a change drops the generation that a broker has been storing. */
  static boolean dropsReadings(CatalogEntry before, CatalogEntry after) {
    return !after.getDrop().equals(before.getDrop())
        && ORDER.compare(latest(before), after.getDrop().getGeneration()) <= 0;
  }
}
