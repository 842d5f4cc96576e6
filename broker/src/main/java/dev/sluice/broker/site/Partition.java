package dev.sluice.broker.site;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.wire.Forward;
import dev.sluice.proto.wire.Forwarded;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** One partition, while this process holds it. Used on the loop. */
public final class Partition {
  private final Context context;
  private final Core core;
  private final Log log;
  private final Runnable unlink;

  Partition(Context context, Core core, Log log, Dialler toGateway) {
    this.context = context;
    this.core = core;
    this.log = log;
    core.questions().serve(Routed.BodyCase.FORWARD, this::store);
    this.unlink = core.attach(new Peer("gateway", 0, 1), toGateway);
  }

  public Context context() {
    return context;
  }

  public Catalog catalog() {
    return core.catalog();
  }

  /** Takes no more batches, and runs a task once those that it has taken are answered. */
  public void drain(Runnable done) {
    core.stop(done);
  }

  void unlink() {
    unlink.run();
  }

  Status status() {
    return core.status();
  }

  // The gateway has checked the batch against its stream's definition.
  private void store(Call call) {
    Routed asked = call.question().routed();
    Site asker = core.topology().site(asked.getFrom());
    if (asker == null || !asker.belongsTo(log.membership().getSite())) {
      call.refuse("'" + core.topology().self().name() + "' stores only what its own brokers take");
      return;
    }
    Consumer<Log.Outcome> done =
        outcome -> {
          Forwarded.Builder answer = Forwarded.newBuilder();
          if (outcome.refusal() != null) {
            answer.setRefusal(outcome.refusal());
          }
          call.answer(Routed.newBuilder().setForwarded(answer));
        };
    Forward request = asked.getForward();
    String stream = request.getStream();
    if (request.getForgetAfterSeconds() > 0) {
      log.forgetPublisher(
          request.getPublisher(), Duration.ofSeconds(request.getForgetAfterSeconds()));
    }
    if (request.getFollowsStored()) {
      log.resumePublisher(request.getPublisher(), request.getSequence());
    }
    if (request.hasRefusal()) {
      log.refuse(stream, request.getPublisher(), request.getSequence(), request.getRefusal(), done);
    } else {
      List<Batch> batches = call.question().batches();
      Batch batch = batches.isEmpty() ? Batch.EMPTY : batches.get(0);
      log.append(stream, request.getPublisher(), request.getSequence(), batch, done);
    }
  }
}
