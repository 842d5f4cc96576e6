package dev.sluice.broker.edge;

/** A broker to keep a link to, and what that link costs to use. */
public record Peer(String host, int port, int cost) {
  /** The dearest that a link can be. */
  public static final int MAX_COST = 1_000_000;

  /** Checks the cost. */
  public Peer {
    if (cost < 1 || cost > MAX_COST) {
      throw new IllegalArgumentException("a link's cost lies between 1 and " + MAX_COST);
    }
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
