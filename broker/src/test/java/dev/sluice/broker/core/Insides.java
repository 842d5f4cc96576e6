package dev.sluice.broker.core;

import dev.sluice.broker.mqtt.session.Feeds;
import dev.sluice.broker.reach.Reach;

/** Lets the simulator reach parts of a core that only a front door does. */
public final class Insides {
  private Insides() {}

  /** Returns what serves {@code $site/} and {@code $sql/}, for a test to stand in for a session. */
  public static Feeds feeds(Core core) {
    return new Reach(core.front(), core.topology, core.questions, core.mqtt());
  }
}
