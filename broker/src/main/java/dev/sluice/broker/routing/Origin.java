package dev.sluice.broker.routing;

import dev.sluice.broker.log.Lineage;

/** One ordered log of one stream, and the broker that serves it. */
public record Origin(long id, String stream, Site site, Lineage lineage) {}
