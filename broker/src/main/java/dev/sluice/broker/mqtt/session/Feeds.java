package dev.sluice.broker.mqtt.session;

/** Serves the filters whose messages do not come from this broker's own log. Used on the loop. */
public interface Feeds {
  /** Returns whether a filter is one of its own. Its text then need not be a topic filter. */
  boolean serves(String filter);

  /** Starts a feed, checking the principal's grants. The sink may be called before this returns. */
  Feed open(Feed.Request request, Feed.Sink sink);
}
