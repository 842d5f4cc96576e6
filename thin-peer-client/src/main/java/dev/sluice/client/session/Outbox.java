package dev.sluice.client.session;

import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Publish;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One publisher's readings, from when they are added until the broker has stored them.
 *
 * <p>Acknowledgements set the pace, so no timer is needed: a reading leaves at once while little is
 * in flight, and otherwise joins the batch that leaves when one is answered, or when it is full.
 *
 * <p>A broker stores each (id, sequence) once, and wants sequences to run from 1 with no holes. So
 * batches in flight keep their id and sequence across a reconnect, and with none in flight the
 * publisher starts each connection, at whichever broker, under a new id. At a site of several
 * brokers it keeps its id, since that chooses its origin there, and so keeps its readings in order.
 */
public final class Outbox {
  /** The unacknowledged bytes at which {@link #hasRoom} turns false. */
  public static final int MAX_UNACKNOWLEDGED_BYTES = 8 << 20;

  /** One batch can wait at the broker for the next fsync, while another is in this one. */
  private static final int EAGER_BATCHES = 2;

  /** While no more readings than this are unacknowledged, a batch for each one costs little. */
  private static final int TRICKLE_READINGS = 8;

  /** The trickles of more publishers than this add up to a flood. */
  private static final int TRICKLE_PUBLISHERS = 4;

  private record Sent(long sequence, Batch batch) {}

  private record Flush(long readings, CompletableFuture<Optional<String>> outcome) {}

  private final String stream;
  private final Line line;
  private final Outboxes outboxes;
  private final Batcher unsent = new Batcher();
  private final ArrayDeque<Sent> inFlight = new ArrayDeque<>();
  private final ArrayDeque<Flush> flushes = new ArrayDeque<>();
  private long inFlightBytes;
  private long id;
  private long idConnection;
  private long idSite;
  private long lastSequence;
  private long added;
  private long acknowledged;
  private @Nullable String failure;
  private OptionalLong badReading = OptionalLong.empty();
  private boolean failureReported;

  Outbox(String stream, Line line, Outboxes outboxes) {
    this.stream = stream;
    this.line = line;
    this.outboxes = outboxes;
  }

  /**
   * Returns whether more may be added. It is for the caller to wait, or the memory is unbounded.
   */
  public boolean hasRoom() {
    return inFlightBytes + unsent.sealedBytes() < MAX_UNACKNOWLEDGED_BYTES;
  }

  /**
   * Adds a reading to a publisher that has not failed.
   *
   * @throws IllegalArgumentException if it is too large
   */
  public void add(Reading reading) {
    unsent.add(reading);
    onAdded(1);
  }

  /**
   * Adds readings to a publisher that has not failed.
   *
   * @throws IllegalArgumentException if one is too large, in which case none is added
   */
  public void add(Batch batch) {
    if (batch.size() > 0) {
      unsent.add(batch);
      onAdded(batch.size());
    }
  }

  /**
   * Sends all that has been added. The future completes once that is stored, or else with the
   * {@link #failure} once {@link #acknowledged} is final.
   */
  public CompletableFuture<Optional<String>> flush() {
    Flush last = flushes.peekLast();
    if (last != null && last.readings() == added) {
      return last.outcome();
    }
    Flush flush = new Flush(added, new CompletableFuture<>());
    flushes.add(flush);
    unsent.seal();
    send();
    settle();
    return flush.outcome();
  }

  /** Returns how many readings are stored. They are the first that were added. */
  public long acknowledged() {
    return acknowledged;
  }

  /** Returns why the publisher takes no more readings, if it has failed. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Returns the index of the reading that broke its stream's definition, if one did. */
  public OptionalLong badReading() {
    return badReading;
  }

  /** Fails the publisher, if it has unacknowledged readings, and waits for no more answers. */
  public void abandon(String reason) {
    if (failure == null ? acknowledged < added : !inFlight.isEmpty()) {
      long inDoubt = inFlight.stream().mapToLong(sent -> sent.batch().size()).sum();
      fail(
          0,
          "%s; of the readings for '%s', %d are stored, %d in doubt and %d not stored"
              .formatted(reason, stream, acknowledged, inDoubt, added - acknowledged - inDoubt));
    }
  }

  /**
   * Learns that the program knows of the failure, so {@link Session#flushAll} need not repeat it.
   */
  public void failureReported() {
    failureReported = true;
    settle();
  }

  void connected(boolean sameBroker) {
    if (!inFlight.isEmpty()) {
      if (!sameBroker) {
        abandon("the broker came back with another data folder");
        return;
      }
      idConnection = line.connection();
      inFlight.forEach(this::transmit);
    }
    send();
  }

  void onStored(long sequence) {
    while (!inFlight.isEmpty() && inFlight.getFirst().sequence() <= sequence) {
      Batch batch = inFlight.removeFirst().batch();
      inFlightBytes -= batch.weight();
      acknowledged += batch.size();
    }
    send();
    settle();
  }

  void onNotStored(NotStored refusal) {
    long sequence = refusal.getSequence();
    // Each batch behind a refused one is refused too, for a reason that says less.
    if (inFlight.getLast().sequence() >= sequence) {
      String place = "";
      if (refusal.hasBadRow()) {
        long before =
            inFlight.stream()
                .filter(sent -> sent.sequence() < sequence)
                .mapToLong(sent -> sent.batch().size())
                .sum();
        badReading = OptionalLong.of(acknowledged + before + refusal.getBadRow());
        place = "reading " + (badReading.getAsLong() + 1) + ": ";
      }
      fail(
          sequence,
          "the broker did not store readings for '" + stream + "': " + place + refusal.getReason());
    }
  }

  private void onAdded(int readings) {
    if (added == acknowledged) {
      outboxes.setBusy(this, true);
    }
    added += readings;
    send();
  }

  private void send() {
    if (!line.isUp()) {
      return;
    }
    boolean trickling =
        added - acknowledged <= TRICKLE_READINGS && outboxes.inFlightCount() <= TRICKLE_PUBLISHERS;
    if ((inFlight.size() < EAGER_BATCHES || trickling) && unsent.sealedBytes() == 0) {
      unsent.seal();
    }
    for (Batch batch = unsent.poll(); batch != null; batch = unsent.poll()) {
      if (idConnection != line.connection() && (idSite == 0 || idSite != outboxes.site())) {
        idConnection = line.connection();
        idSite = outboxes.site();
        id = outboxes.newId();
        lastSequence = 0;
      }
      if (inFlight.isEmpty()) {
        outboxes.expectAnswers(id, this);
      }
      Sent sent = new Sent(++lastSequence, batch);
      inFlight.add(sent);
      inFlightBytes += batch.weight();
      transmit(sent);
    }
  }

  private void transmit(Sent sent) {
    Publish.Builder publish =
        Publish.newBuilder().setStream(stream).setPublisher(id).setSequence(sent.sequence());
    publish.setFollowsStored(idSite != 0 && sent.sequence() == inFlight.getFirst().sequence());
    line.send(Frame.newBuilder().setPublish(publish), sent.batch());
  }

  /** Drops the batch of this sequence and all behind it. Earlier ones may yet be stored. */
  private void fail(long sequence, String reason) {
    failure = reason;
    unsent.clear();
    while (!inFlight.isEmpty() && inFlight.getLast().sequence() >= sequence) {
      inFlightBytes -= inFlight.removeLast().batch().weight();
    }
    settle();
  }

  private void settle() {
    boolean over = inFlight.isEmpty() && (failure != null || acknowledged == added);
    if (inFlight.isEmpty()) {
      outboxes.expectNoAnswers(id);
    }
    if (over && (failure == null || failureReported)) {
      outboxes.setBusy(this, false);
    }
    while (!flushes.isEmpty() && (over || flushes.getFirst().readings() <= acknowledged)) {
      Flush flush = flushes.removeFirst();
      flush.outcome().complete(flush.readings() <= acknowledged ? Optional.empty() : failure());
    }
  }
}
