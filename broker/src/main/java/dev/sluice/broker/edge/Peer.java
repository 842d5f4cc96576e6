package dev.sluice.broker.edge;

import org.jspecify.annotations.Nullable;

/**
 * A broker to keep a link to, what that link costs to use, and how much it may be used.
 *
 * @param bytesPerSecond the most that goes each way, or 0 for no cap
 */
public record Peer(
    String host, int port, int cost, long bytesPerSecond, @Nullable Allowance allowance) {
  /** The dearest that a link can be. */
  public static final int MAX_COST = 1_000_000;

  /** The lowest cap, 1 kbit a second, under which a link could not even stay up. */
  public static final long MIN_BYTES_PER_SECOND = 125;

  /** Checks the cost and the rate. */
  public Peer {
    if (cost < 1 || cost > MAX_COST) {
      throw new IllegalArgumentException("a link's cost lies between 1 and " + MAX_COST);
    } else if (bytesPerSecond != 0 && bytesPerSecond < MIN_BYTES_PER_SECOND) {
      throw new IllegalArgumentException("a link's rate is at least 1kbit");
    }
  }

  /** Makes a peer whose link has no caps. */
  public Peer(String host, int port, int cost) {
    this(host, port, cost, 0, null);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
