package dev.sluice.broker.core;

import dev.sluice.broker.catalog.Catalog;

/** Lets the simulator reach parts of a core that only a front door does. */
public final class Insides {
  private Insides() {}

  public static Catalog catalog(Core core) {
    return core.catalog;
  }
}
