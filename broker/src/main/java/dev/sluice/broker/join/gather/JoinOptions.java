package dev.sluice.broker.join.gather;

import java.util.Locale;

/**
 * How a broker serves its subscribers' joins. Anything but {@link #DEFAULT} changes the bytes, and
 * never the answer.
 *
 * @param method the one to use
 * @param vectors how they are built
 * @param vectorsToEdges whether an edge may be sent a vector of another site's keys. That saves
 *     bytes, but lets whoever holds the edge test which keys the other site has seen, and when
 */
public record JoinOptions(Method method, Vectors vectors, boolean vectorsToEdges) {
  /** Whatever costs least. */
  public static final JoinOptions DEFAULT = new JoinOptions(Method.AUTO, Vectors.TUNED);

  /** Makes options under which no edge is sent a vector. */
  public JoinOptions(Method method, Vectors vectors) {
    this(method, vectors, false);
  }

  /** How readings come to the subscriber's broker. */
  public enum Method {
    /** The cheapest of the others, chosen afresh for each round. */
    AUTO,
    /** Both sides send all that pass their filters. */
    TRADITIONAL,
    /** Vectors first, through the subscriber's broker. */
    PARENT,
    /** Vectors first, by the least-cost route between the two sites. */
    DIRECT;

    /** Returns its name as users write it. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The kinds of Bloom vector. */
  public enum Vectors {
    /** Sized to minimise all bytes, bucketed by time, and compressed. */
    TUNED,
    /** The paper's: 8 bits a key, and 3 hashes. */
    PAPER
  }
}
