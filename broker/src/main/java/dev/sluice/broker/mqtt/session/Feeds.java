package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.access.Principal;
import java.util.function.Predicate;

/** Serves the filters whose messages do not come from this broker's own log. Used on the loop. */
public interface Feeds {
  /** Returns whether a filter is one of its own. Its text then need not be a topic filter. */
  boolean serves(String filter);

  /** Returns which topics a principal may read, of its own messages and of the broker's. */
  Predicate<String> readableBy(Principal principal);

  /** Starts a feed, checking the principal's grants. The sink may be called before this returns. */
  Feed open(Feed.Request request, Feed.Sink sink);
}
