package dev.sluice.broker.link;

import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;

/** A connection to a neighbouring broker. Two links are never equal. */
public final class Link {
  private final Connection connection;
  private final Hello neighbour;
  private final int cost;

  /** Makes a link to the broker that sent this Hello. */
  public Link(Connection connection, Hello neighbour, int cost) {
    this.connection = connection;
    this.neighbour = neighbour;
    this.cost = cost;
  }

  public Connection connection() {
    return connection;
  }

  /** Returns the neighbour's id. */
  public long broker() {
    return neighbour.getBroker();
  }

  /** Returns the id of the neighbour's running process. */
  public long instance() {
    return neighbour.getInstance();
  }

  /** Returns the neighbour's name. */
  public String name() {
    return neighbour.getName();
  }

  public int cost() {
    return cost;
  }

  /** Sends a frame that has no batch. */
  public void send(Frame.Builder frame) {
    connection.send(frame);
  }
}
