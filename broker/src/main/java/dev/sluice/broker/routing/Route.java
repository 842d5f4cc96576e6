package dev.sluice.broker.routing;

import java.util.List;

/** The brokers from this one to another, both included, and the sum of the links' costs. */
public record Route(List<Site> stops, long cost) {
  /** Returns how many links it crosses. */
  public int links() {
    return stops.size() - 1;
  }
}
