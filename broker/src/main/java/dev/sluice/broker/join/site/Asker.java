package dev.sluice.broker.join.site;

import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Packet;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Asks sessions questions, and counts what they and their answers take, over all their links. */
public final class Asker {
  /** An answer, and the batches that came with it. */
  public record Answer(JoinAnswer body, List<Batch> batches) {}

  private final Services services;
  private final Consumer<String> onRefused;
  private long vectorBytes;
  private long rowBytes;
  private long otherBytes;

  /** Makes one that tells {@code onRefused} why, if a broker will not answer. */
  public Asker(Services services, Consumer<String> onRefused) {
    this.services = services;
    this.onRefused = onRefused;
  }

  /** Asks, and later calls {@code done} once: with nothing if refused or out of reach. */
  public void ask(
      long broker, JoinAsk.Builder ask, List<Batch> batches, Consumer<Optional<Answer>> done) {
    Site site = services.topology().site(broker);
    if (site == null) {
      services.context().loop().execute(() -> done.accept(Optional.empty()));
      return;
    }
    services
        .questions()
        .ask(
            site,
            Routed.newBuilder().setJoinAsk(ask),
            batches,
            packet -> done.accept(packet.flatMap(each -> read(broker, !batches.isEmpty(), each))));
  }

  private Optional<Answer> read(long broker, boolean sentVector, Packet packet) {
    if (packet.routed().hasRefusal()) {
      onRefused.accept(packet.routed().getRefusal());
      return Optional.empty();
    }
    JoinAnswer body = packet.routed().getJoinAnswer();
    long links = services.topology().route(broker).map(Route::links).orElse(1);
    long asking = links * body.getQuestionBytes();
    long answering = links * packet.wireBytes();
    boolean gotVector = !body.hasPage() && !packet.batches().isEmpty();
    vectorBytes += (sentVector ? asking : 0) + (gotVector ? answering : 0);
    vectorBytes += body.getOutcome().getVectorBytes();
    rowBytes += body.hasPage() ? answering : 0;
    otherBytes += (sentVector ? 0 : asking) + (gotVector || body.hasPage() ? 0 : answering);
    otherBytes += body.getOutcome().getOtherBytes();
    return Optional.of(new Answer(body, packet.batches()));
  }

  /** Returns the bytes of the messages that held a vector. */
  public long vectorBytes() {
    return vectorBytes;
  }

  /** Returns the bytes of the messages that held readings. */
  public long rowBytes() {
    return rowBytes;
  }

  /** Returns the bytes of all other messages. */
  public long otherBytes() {
    return otherBytes;
  }
}
