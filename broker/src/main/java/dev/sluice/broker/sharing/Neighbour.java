package dev.sluice.broker.sharing;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.routing.Origin;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.FlowEnded;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OpenFlow;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The flows on one link, in both directions, by their numbers. */
final class Neighbour {
  private final Sharing sharing;
  private final Link link;
  private final Map<Integer, Flow> outgoing = new LinkedHashMap<>();
  private final Map<Integer, LinkFeed> incoming = new LinkedHashMap<>();
  private int lastNumber;

  Neighbour(Sharing sharing, Link link) {
    this.sharing = sharing;
    this.link = link;
  }

  Link link() {
    return link;
  }

  String selfName() {
    return sharing.topology().self().name();
  }

  /** Gives a number to a flow that this broker opens. */
  int register(LinkFeed feed) {
    incoming.put(++lastNumber, feed);
    return lastNumber;
  }

  void unregister(int number) {
    incoming.remove(number);
  }

  // A message for an unknown flow crossed the one that closed it, and is dropped.
  void onMessage(Message message, int wireBytes) {
    Frame frame = message.frame();
    switch (frame.getBodyCase()) {
      case SLICE ->
          with(
              incoming,
              frame.getSlice().getFlow(),
              feed -> feed.onSlice(frame.getSlice(), batchOf(message, feed), wireBytes));
      case FLOW_ENDED ->
          with(incoming, frame.getFlowEnded().getFlow(), feed -> feed.onFlowLost(true));
      case OPEN_FLOW -> open(frame.getOpenFlow());
      case CHANGE_FLOW ->
          with(
              outgoing,
              frame.getChangeFlow().getFlow(),
              flow -> flow.onChange(frame.getChangeFlow()));
      case CREDIT -> with(outgoing, frame.getCredit().getWindow(), Flow::onCredit);
      case CLOSE_FLOW -> onFlowEnded(frame.getCloseFlow().getFlow(), false);
      default -> throw new IllegalArgumentException("a " + frame.getBodyCase() + " on a link");
    }
  }

  private static <T> void with(Map<Integer, T> flows, int number, Consumer<T> action) {
    T flow = flows.get(number);
    if (flow != null) {
      action.accept(flow);
    }
  }

  private static Batch batchOf(Message message, LinkFeed feed) {
    Batch batch = message.batches().isEmpty() ? Batch.EMPTY : message.batches().get(0);
    Column positions = batch.meta(Meta.POSITION);
    boolean fits = batch.size() == 0 || (positions != null && positions.isAll(Kind.INTEGER));
    long next = feed.position();
    for (int row = 0; fits && positions != null && row < batch.size(); row++) {
      fits = positions.words()[row] >= next;
      next = positions.words()[row] + 1;
    }
    if (!fits || next > feed.position() + message.frame().getSlice().getLength()) {
      throw new IllegalArgumentException("readings outside their slice");
    }
    return batch;
  }

  private void open(OpenFlow open) {
    if (outgoing.containsKey(open.getFlow()) || open.getFrom() < 0) {
      throw new IllegalArgumentException("a malformed flow");
    }
    Origin origin = sharing.topology().origin(open.getOrigin());
    if (origin == null || origin.lineage().latest() != open.getEpoch()) {
      // The news that it lacks is already on its way to it.
      onFlowEnded(open.getFlow(), true);
    } else if (outgoing.size() >= sharing.context().limits().flowsPerLink()) {
      sharing.context().count(Counter.REFUSED_FLOWS);
      onFlowEnded(open.getFlow(), true);
    } else {
      Flow flow = new Flow(sharing.relay(origin), this, open);
      outgoing.put(open.getFlow(), flow);
      flow.relay().add(flow);
    }
  }

  /** Drops an outgoing flow, and if it ends {@code early} tells the neighbour. */
  void onFlowEnded(int number, boolean early) {
    Flow flow = outgoing.remove(number);
    if (flow != null) {
      flow.close(false);
    }
    if (early) {
      link.send(Frame.newBuilder().setFlowEnded(FlowEnded.newBuilder().setFlow(number)));
    }
  }

  void onLinkDown() {
    outgoing.values().forEach(flow -> flow.close(true));
    List.copyOf(incoming.values()).forEach(feed -> feed.onFlowLost(false));
  }

  void report(Status.Builder status, int limit, Predicate<String> streams) {
    String self = selfName();
    incoming.values().stream()
        .filter(feed -> streams.test(feed.relay.origin().stream()))
        .limit(Math.max(0, limit - status.getFlowsCount()))
        .forEach(feed -> status.addFlows(feed.report().setFrom(link.name()).setTo(self)));
    outgoing.values().stream()
        .filter(flow -> streams.test(flow.relay().origin().stream()))
        .limit(Math.max(0, limit - status.getFlowsCount()))
        .forEach(flow -> status.addFlows(flow.report().setFrom(self).setTo(link.name())));
  }
}
