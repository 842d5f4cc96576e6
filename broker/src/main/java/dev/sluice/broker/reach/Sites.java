package dev.sluice.broker.reach;

import dev.sluice.broker.routing.Topology;

/** What all of a broker's {@code $site/} subscriptions share. */
record Sites(Topology topology, RetainedValues values, SiteClocks clocks) {}
