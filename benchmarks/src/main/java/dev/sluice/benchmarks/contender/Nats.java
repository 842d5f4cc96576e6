package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.rig.ClientFilters;
import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.Options;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Core NATS, which stores nothing. Its clients filter. It drops what a slow subscriber cannot take,
 * so the publisher is held to a generous window ahead of the slowest.
 */
public final class Nats implements Contender {
  /** The program that must be on the PATH. */
  public static final String SERVER = "nats-server";

  private static final String SUBJECT = "r";
  private static final int WINDOW = 1 << 16;
  private static final int CHECK_EVERY = 1 << 10;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Rig rig;
  private final Payload payload;
  private final int port = Rig.freePort();
  private final List<Dispatcher> subscribers = new ArrayList<>();

  /** Starts the server. */
  public Nats(Rig rig, Payload payload) throws Exception {
    this.rig = rig;
    this.payload = payload;
    rig.serve(
        SERVER,
        port,
        new ProcessBuilder(
            Rig.find(SERVER).orElseThrow().toString(), "--addr", Rig.HOST, "--port", "" + port));
  }

  /** Returns whether the server is on the PATH. */
  public static boolean isInstalled() {
    return Rig.find(SERVER).isPresent();
  }

  @Override
  public void subscribe(List<Filter> filters, Ledger ledger) throws Exception {
    ClientFilters index = new ClientFilters(filters);
    Connection connection = connect();
    Dispatcher dispatcher =
        connection.createDispatcher(
            message -> index.deliver(payload.decode(message.getData()), ledger));
    subscribers.add(dispatcher.subscribe(SUBJECT));
    connection.flush(PATIENCE);
  }

  @Override
  public Feed prepare(List<Sample> samples) throws Exception {
    Connection connection = connect();
    byte[][] messages = payload.encodeAll(samples);
    return new Feed() {
      private long sent;

      @Override
      public void publish(int index) {
        connection.publish(SUBJECT, messages[index]);
        if (++sent % CHECK_EVERY == 0) {
          awaitDelivered(sent - WINDOW);
        }
      }

      @Override
      public void flush() throws Exception {
        connection.flush(PATIENCE);
      }
    };
  }

  private void awaitDelivered(long count) {
    long start = System.nanoTime();
    for (Dispatcher subscriber : subscribers) {
      while (subscriber.getDeliveredCount() < count) {
        if (System.nanoTime() - start > PATIENCE.toNanos()) {
          throw new IllegalStateException("NATS has stopped delivering");
        }
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  private Connection connect() throws Exception {
    Options options =
        Options.builder()
            .server("nats://" + Rig.HOST + ":" + port)
            .bufferSize(256 << 10)
            .maxMessagesInOutgoingQueue(2 * WINDOW)
            .build();
    return rig.own(io.nats.client.Nats.connect(options));
  }
}
