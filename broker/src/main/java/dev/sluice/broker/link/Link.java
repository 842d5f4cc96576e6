package dev.sluice.broker.link;

import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.wire.Caps;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Status;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** A connection to a neighbouring broker. Two links are never equal. */
public final class Link {
  /** At most this part of a budget is on its way at once, which bounds how far it is overrun. */
  private static final int WINDOWS_PER_BUDGET = 32;

  /** A replay this much smaller than the budget never pauses: it is an alarm's, or a short gap. */
  private static final int SMALL_REPLAYS_PER_BUDGET = 200;

  private final Connection connection;
  private final Hello neighbour;
  private final int cost;
  private final Set<Runnable> paused = new LinkedHashSet<>();
  private Caps caps = Caps.getDefaultInstance();
  private long bytesAtCaps;
  private final AtomicLong savedBytes = new AtomicLong();
  private long readingsSent;
  private long readingsReceived;

  /** Makes a link to the broker that sent this Hello. */
  public Link(Connection connection, Hello neighbour, int cost) {
    this.connection = connection;
    this.neighbour = neighbour;
    this.cost = cost;
    if (!isInProcess()) {
      connection.pace(Long.MAX_VALUE);
    }
  }

  /** Returns whether it joins two cores of one process, and so has no queue worth managing. */
  public boolean isInProcess() {
    return connection.transport().isInProcess();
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

  /** Returns whether the neighbour's certificate makes it an edge. */
  public boolean isToEdge() {
    return connection.transport().edge().isPresent();
  }

  public int cost() {
    return cost;
  }

  /** Takes the dialler's caps. */
  public void setCaps(Caps next) {
    caps = next;
    bytesAtCaps = connection.bytes();
    if (next.getBytesPerSecond() > 0) {
      connection.shape(Math.max(next.getBytesPerSecond(), Peer.MIN_BYTES_PER_SECOND));
    }
    if (next.getBudgetBytes() > 0) {
      connection.pace(next.getBudgetBytes() / WINDOWS_PER_BUDGET);
    }
    paused.forEach(Runnable::run);
    paused.clear();
  }

  /** Returns whether a replay that has sent so much may go on. If not, it is woken when it may. */
  public boolean mayReplay(long replayedBytes, Runnable wake) {
    boolean may =
        caps.getBudgetBytes() == 0
            || connection.bytes() - bytesAtCaps < caps.getReplayBytesLeft()
            || replayedBytes < caps.getBudgetBytes() / SMALL_REPLAYS_PER_BUDGET;
    if (!may) {
      paused.add(wake);
    }
    return may;
  }

  /** Lets go of one who waits no longer, for its budget or for room. */
  public void stopWaiting(Runnable wake) {
    paused.remove(wake);
    connection.stopWaiting(wake);
  }

  /** Counts bytes that filtering has kept off the link, or with less than 0 not. Any thread may. */
  public void addSaved(long bytes) {
    savedBytes.addAndGet(bytes);
  }

  /** Counts readings that a flow has carried to the neighbour. */
  public void countSent(int readings) {
    readingsSent += readings;
  }

  /** Counts readings that a flow has brought from the neighbour. */
  public void countReceived(int readings) {
    readingsReceived += readings;
  }

  /** Returns what {@code status} shows of it. */
  public Status.Link.Builder report() {
    Transport transport = connection.transport();
    return Status.Link.newBuilder()
        .setPeer(name())
        .setAddress(transport.address())
        .setCost(cost)
        .setBytesSent(transport.bytesSent())
        .setBytesReceived(transport.bytesReceived())
        .setBytesSaved(Math.max(0, savedBytes.get()))
        .setReadingsSent(readingsSent)
        .setReadingsReceived(readingsReceived)
        .setBytesPerSecond(caps.getBytesPerSecond())
        .setBudgetBytes(caps.getBudgetBytes())
        .setSpentBytes(
            caps.getBudgetBytes() == 0
                ? 0
                : caps.getSpentBytes() + connection.bytes() - bytesAtCaps);
  }

  /** Sends a frame that has no batch. */
  public void send(Frame.Builder frame) {
    connection.send(frame);
  }
}
