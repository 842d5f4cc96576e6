package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.mqtt.delivery.Post;
import dev.sluice.broker.mqtt.store.Inlet;
import dev.sluice.broker.mqtt.store.Journal;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.broker.mqtt.store.Saver;

/**
 * What sessions and connections work with: the ways to the log, to subscribers and to the clock.
 */
record Parts(
    Context context,
    Journal journal,
    Inlet inlet,
    Saver saver,
    Retained retained,
    Post post,
    Timers timers) {}
