package dev.sluice.broker.client;

import dev.sluice.broker.edge.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Bounds what waits for the disk, from every front door together. Used on the loop. */
public final class Unstored {
  private final Limits limits;
  private List<Runnable> paused = new ArrayList<>();
  private long bytes;

  Unstored(Limits limits) {
    this.limits = limits;
  }

  /** Returns why no more may wait, if publishers have gone on well past {@link #isFull}. */
  public Optional<String> refusal() {
    long ceilingBytes = limits.unstoredBytes() + limits.overshootBytes();
    return bytes > ceilingBytes
        ? Optional.of("its limit of " + (ceilingBytes >> 20) + " MiB is waiting for the disk")
        : Optional.empty();
  }

  /** Counts a batch, by its weight, until it is released. */
  public void add(long weight) {
    bytes += weight;
  }

  /** Returns whether publishers should not be read for now. */
  public boolean isFull() {
    return bytes > limits.unstoredBytes();
  }

  /** Runs a task once half has gone to the disk. Call it only while full. */
  public void whenRelieved(Runnable resume) {
    paused.add(resume);
  }

  /** Takes note that a batch has had its outcome. */
  public void release(long weight) {
    bytes -= weight;
    if (bytes <= limits.unstoredBytes() / 2 && !paused.isEmpty()) {
      List<Runnable> resumed = paused;
      paused = new ArrayList<>();
      resumed.forEach(Runnable::run);
    }
  }
}
