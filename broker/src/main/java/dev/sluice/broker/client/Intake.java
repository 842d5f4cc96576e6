package dev.sluice.broker.client;

import dev.sluice.broker.access.Grant.Action;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.BadReading;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.log.Log;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Publish;
import dev.sluice.proto.wire.Stored;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Hands published batches to the log, and stops reading publishers while too many wait for it. */
final class Intake {
  private static final long MAX_BATCH_BYTES = 2L * Protocol.MAX_READING_BYTES;

  private final Context context;
  private final Log log;
  private final Catalog catalog;
  private final Set<String> streams = new HashSet<>();
  private final Unstored unstored;
  private final Set<Connection> paused = new HashSet<>();

  Intake(Context context, Log log, Catalog catalog, Unstored unstored) {
    this.unstored = unstored;
    this.catalog = catalog;
    this.context = context;
    this.log = log;
    log.origins().forEach(origin -> streams.add(origin.stream()));
    streams.removeIf(stream -> Protocol.streamNameFault(stream).isPresent());
  }

  void onPublish(Connection connection, Principal client, Publish publish, Batch batch) {
    Optional<String> denial = client.refusal(Action.PUBLISH, Source.of(publish.getStream()));
    if (denial.isPresent()) {
      connection.send(
          Frame.newBuilder().setNotStored(notStored(publish, denial.get()).setDenied(true)));
      return;
    }
    long publisher = client.ownPublisher(publish.getPublisher());
    long weight = batch.weight();
    Optional<String> excess = excess(batch, weight);
    if (excess.isPresent()) {
      context.count(Counter.REFUSED_BATCHES);
      connection.refuse(excess.get());
      return;
    }
    Optional<String> fault = admit(publish.getStream());
    if (fault.isPresent()) {
      answer(connection, publish, new Log.Outcome(fault.get()));
      return;
    }
    unstored.add(weight);
    if (unstored.isFull() && paused.add(connection)) {
      context.count(Counter.PUBLISHER_PAUSES);
      connection.setPaused(Connection.Pause.DISK, true);
      unstored.whenRelieved(() -> resume(connection));
    }
    Consumer<Log.Outcome> done =
        outcome -> {
          answer(connection, publish, outcome);
          unstored.release(weight);
        };
    if (publish.getFollowsStored()) {
      log.noteFollowsStored(publisher);
    }
    Optional<String> full = catalog.refusal(publish.getStream());
    if (full.isPresent()) {
      context.count(Counter.REFUSED_BATCHES);
      log.refuse(publish.getStream(), publisher, publish.getSequence(), full.get(), done);
      return;
    }
    Batch admitted;
    try {
      admitted = catalog.admit(publish.getStream(), batch);
    } catch (BadReading bad) {
      refuse(
          connection,
          publish,
          publisher,
          notStored(publish, bad.getMessage()).setBadRow(bad.row()),
          weight);
      return;
    }
    if (publish.getTrial()) {
      refuse(
          connection,
          publish,
          publisher,
          notStored(publish, "it is a trial").setPassedTrial(true),
          weight);
      return;
    } else if (publish.getForgetAfterSeconds() > 0) {
      log.forgetPublisher(publisher, Duration.ofSeconds(publish.getForgetAfterSeconds()));
    }
    log.append(
        publish.getStream(), publisher, publish.getSequence(), admitted.withPositions(null), done);
  }

  // Only the log knows whether the batch was stored before the definition came.
  private void refuse(
      Connection connection,
      Publish publish,
      long publisher,
      NotStored.Builder refusal,
      long weight) {
    log.refuse(
        publish.getStream(),
        publisher,
        publish.getSequence(),
        refusal.getReason(),
        outcome -> {
          if (refusal.getReason().equals(outcome.refusal())) {
            context.count(Counter.REFUSED_BATCHES, refusal.getPassedTrial() ? 0 : 1);
            connection.send(Frame.newBuilder().setNotStored(refusal));
          } else {
            answer(connection, publish, outcome);
          }
          unstored.release(weight);
        });
  }

  private static NotStored.Builder notStored(Publish publish, String reason) {
    return NotStored.newBuilder()
        .setPublisher(publish.getPublisher())
        .setSequence(publish.getSequence())
        .setReason(reason);
  }

  /** The SDK meets only the last of these, and then sends its batches again. */
  private Optional<String> excess(Batch batch, long weight) {
    if (weight > MAX_BATCH_BYTES) {
      return Optional.of("a batch is over the limit of " + MAX_BATCH_BYTES + " bytes");
    } else if (batch.width() > Reading.MAX_FIELDS) {
      return Optional.of("a batch is over the limit of " + Reading.MAX_FIELDS + " fields");
    }
    return unstored.refusal();
  }

  private Optional<String> admit(String stream) {
    if (streams.contains(stream)) {
      return Optional.empty();
    } else if (streams.size() >= context.limits().streams()
        || (streams.size() >= Limits.EDGE_STREAMS && context.isEdge())) {
      context.count(Counter.REFUSED_STREAMS);
      return Optional.of("this broker stores its limit of " + streams.size() + " streams");
    }
    Optional<String> fault = Protocol.streamNameFault(stream);
    if (fault.isEmpty()) {
      streams.add(stream);
    }
    return fault;
  }

  private void resume(Connection connection) {
    paused.remove(connection);
    connection.setPaused(Connection.Pause.DISK, false);
  }

  private static void answer(Connection connection, Publish publish, Log.Outcome outcome) {
    long publisher = publish.getPublisher();
    long sequence = publish.getSequence();
    String refusal = outcome.refusal();
    if (refusal != null && outcome.inDoubt()) {
      connection.refuse(refusal);
      return;
    }
    Frame.Builder frame = Frame.newBuilder();
    connection.send(
        refusal == null
            ? frame.setStored(Stored.newBuilder().setPublisher(publisher).setSequence(sequence))
            : frame.setNotStored(notStored(publish, refusal)));
  }
}
