package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.CatalogEntry;

/** Reports the catalog's changes as events. */
record Announcer(Context context, Topology topology) {
  void announce(CatalogEntry before, CatalogEntry after) {
    String stream = after.getStream();
    if (Entries.dropsReadings(before, after)) {
      String by = nameOf(after.getDrop().getVersion().getBroker());
      report(
          Event.Kind.STREAM_DROPPED,
          stream,
          "'%s' was dropped at '%s'".formatted(Source.named(stream), by));
    }
    if (Entries.isDefined(after) && !after.getCreate().equals(before.getCreate())) {
      String by = nameOf(after.getCreate().getVersion().getBroker());
      String message =
          "'%s' was defined at '%s': %s"
              .formatted(Source.named(stream), by, after.getCreate().getSql());
      report(Event.Kind.STREAM_CREATED, stream, message);
    }
    boolean forgotten = after.getStanding().getForgotten();
    if (forgotten != before.getStanding().getForgotten()) {
      String name = nameOf(after.getBroker());
      report(
          forgotten ? Event.Kind.BROKER_FORGOTTEN : Event.Kind.BROKER_RETURNED,
          name,
          "'" + name + (forgotten ? "' was forgotten" : "' had been forgotten, and is back"));
    }
  }

  private String nameOf(long broker) {
    Site site = topology.site(broker);
    return site == null ? Long.toHexString(broker) : site.name();
  }

  private void report(Event.Kind kind, String subject, String message) {
    context.report(new Event(kind, subject, message));
  }
}
