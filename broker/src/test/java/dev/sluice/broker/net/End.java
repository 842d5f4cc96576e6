package dev.sluice.broker.net;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Message;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/** One end of a connection, for a test's thread to drive and to watch. */
final class End implements Transport.Listener {
  static final int PATIENCE_SECONDS = 20;

  record Arrival(Message message, int wireBytes) {}

  final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  final Semaphore writableCalls = new Semaphore(0);
  final CompletableFuture<String> closed = new CompletableFuture<>();
  volatile Consumer<Transport> afterMessage = transport -> {};

  private final Loop loop;
  private final Transport transport;
  private final Thread loopThread = Thread.currentThread();
  private volatile boolean inCall;
  private volatile boolean brokeContract;

  End(Loop loop, Transport transport) {
    this.loop = loop;
    this.transport = transport;
  }

  @Override
  public void onMessage(Message message, int wireBytes) {
    checkContract();
    afterMessage.accept(transport);
    arrivals.add(new Arrival(message, wireBytes));
  }

  @Override
  public void onWritable() {
    checkContract();
    writableCalls.release();
  }

  @Override
  public void onClosed(String reason) {
    checkContract();
    closed.complete(reason);
  }

  /** Returns whether every callback came on the loop, outside any call, and before the close. */
  boolean keptContract() {
    return !brokeContract;
  }

  <T> T ask(Function<Transport, T> question) {
    return CompletableFuture.supplyAsync(
            () -> {
              brokeContract |= !Thread.currentThread().equals(loopThread);
              inCall = true;
              T answer = question.apply(transport);
              inCall = false;
              return answer;
            },
            loop)
        .orTimeout(PATIENCE_SECONDS, SECONDS)
        .join();
  }

  void run(Consumer<Transport> action) {
    ask(
        on -> {
          action.accept(on);
          return true;
        });
  }

  void send(Message message) {
    run(on -> on.send(message));
  }

  Arrival next() throws InterruptedException {
    Arrival arrival = arrivals.poll(PATIENCE_SECONDS, SECONDS);
    assertThat(arrival).as("a message; closed: %s", closed.getNow("no")).isNotNull();
    return arrival;
  }

  String awaitClosed() throws Exception {
    return closed.get(PATIENCE_SECONDS, SECONDS);
  }

  private void checkContract() {
    if (!Thread.currentThread().equals(loopThread) || inCall || closed.isDone()) {
      brokeContract = true;
    }
  }
}
