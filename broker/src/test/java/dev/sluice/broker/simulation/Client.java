package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Transport;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Session;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.Effort;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Ping;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A thin peer: the SDK's real session, with simulated sockets and a simulated callback thread. */
final class Client {
  private static final Duration REDIAL_DELAY = Duration.ofMillis(200);

  final Session session;
  final Cable cable = new Cable(Duration.ofNanos(100_000), 1);

  private final Timeline timeline;
  private final Life life;
  private final List<Machine> brokers;
  private final Map<Subscriber, Consumer<Event>> handlers = new LinkedHashMap<>();
  private long stalledUntilNanos;
  private boolean dispatching;

  /** Connects to any of the brokers, and again to any of them whenever the connection drops. */
  Client(Timeline timeline, List<Machine> brokers) {
    this(timeline, brokers, timeline.random::nextLong);
  }

  Client(Timeline timeline, List<Machine> brokers, LongSupplier publisherIds) {
    this.timeline = timeline;
    this.life = new Life(timeline, 0);
    this.brokers = brokers;
    this.session = new Session(publisherIds);
    dial();
  }

  void handle(Subscriber subscriber, Consumer<Event> handler) {
    handlers.put(subscriber, handler);
  }

  /** Keeps its callbacks from running for a time. */
  void stall(long nanos) {
    stalledUntilNanos = timeline.nanos() + nanos;
  }

  /** Says who it is, before it has connected. */
  Client as(Principal principal) {
    life.principal = principal;
    return this;
  }

  void kill() {
    life.kill(true);
  }

  private void dial() {
    timeline
        .anyOf(brokers)
        .connect(
            life, cable, Effort.FAST, Wire::new, why -> life.schedule(REDIAL_DELAY, this::dial));
  }

  private void dispatch() {
    if (dispatching || !session.hasEvents()) {
      return;
    }
    dispatching = true;
    life.after(
        Math.max(stalledUntilNanos - timeline.nanos(), timeline.anyNanosUpTo(Duration.ofMillis(1))),
        () -> {
          Event event = session.take();
          if (event != null) {
            handlers.get(event.subscriber()).accept(event);
            session.release(event);
          }
          dispatching = false;
          dispatch();
        });
  }

  private final class Wire implements Transport.Listener {
    private final Transport transport;
    private long heardNanos = timeline.nanos();
    private boolean closed;

    Wire(Transport transport) {
      this.transport = transport;
      transport.send(Message.of(Frame.newBuilder().setHello(Protocol.hello())));
      life.schedule(Protocol.PING_INTERVAL, this::ping);
    }

    private void ping() {
      if (timeline.nanos() - heardNanos > Protocol.SILENCE_LIMIT.toNanos()) {
        transport.close();
      } else if (!closed) {
        transport.send(Message.of(Frame.newBuilder().setPing(Ping.getDefaultInstance())));
        life.schedule(Protocol.PING_INTERVAL, this::ping);
      }
    }

    @Override
    public void onMessage(Message message, int wireBytes) {
      heardNanos = timeline.nanos();
      if (message.frame().hasHello()) {
        session.connected(message.frame().getHello(), transport::send);
      } else if (!message.frame().hasRefused()) {
        session.message(message);
        dispatch();
      }
    }

    @Override
    public void onWritable() {}

    @Override
    public void onClosed(String reason) {
      closed = true;
      session.disconnected();
      life.schedule(REDIAL_DELAY, Client.this::dial);
    }
  }
}
