package dev.sluice.broker.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.site.Gateway;
import dev.sluice.broker.site.Partition;
import dev.sluice.broker.site.PartitionLoop;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one partition for as long as the group gives it to this broker, on a thread of its own.
 *
 * <p>It takes the partition over, and serves it until a write fails. It then drops all that it
 * knew, and starts again, but only once Kafka confirms that the partition is still this broker's.
 * Otherwise a broker that woke from a pause would fence its successor.
 */
final class Tenure implements Runnable {
  private static final Logger LOGGER = LoggerFactory.getLogger(Tenure.class);
  private static final long RETRY_MILLIS = 500;
  private static final long DRAIN_MILLIS = 3000;

  private final Logs logs;
  private final Gateway gateway;
  private final Loop loop;
  private final int number;
  private final BooleanSupplier isConfirmed;

  /** Completes when the tenure is to end: with whether it may first finish what it has taken. */
  private final CompletableFuture<Boolean> ending = new CompletableFuture<>();

  private final CompletableFuture<Boolean> released = new CompletableFuture<>();

  /** Completes when the present spell of serving is to end, with why. */
  private volatile CompletableFuture<String> spell = new CompletableFuture<>();

  private String lastFault = "";

  Tenure(Logs logs, Gateway gateway, Loop loop, int number, BooleanSupplier isConfirmed) {
    this.logs = logs;
    this.gateway = gateway;
    this.loop = loop;
    this.number = number;
    this.isConfirmed = isConfirmed;
  }

  /** Has it let go. The result completes once it has, or has been waited for long enough. */
  CompletableFuture<Boolean> end(boolean mayDrain) {
    ending.complete(mayDrain);
    restart(
        mayDrain ? "it is moving to another broker" : "the site has given it to another broker");
    return released.copy().completeOnTimeout(false, 2 * DRAIN_MILLIS, MILLISECONDS);
  }

  /** Has it drop what it knows, and take the partition over afresh. */
  void restart(String reason) {
    spell.complete(reason);
  }

  @Override
  public void run() {
    for (boolean first = true; !ending.isDone(); first = false) {
      try {
        if (first || isConfirmed.getAsBoolean()) {
          serve();
        }
      } catch (IOException e) {
        warn(String.valueOf(e.getMessage()));
      } catch (RuntimeException e) {
        warn(logs.describe(e));
      }
      ending.copy().completeOnTimeout(false, RETRY_MILLIS, MILLISECONDS).join();
    }
    released.complete(true);
  }

  private void warn(String fault) {
    if (!fault.equals(lastFault) && !ending.isDone()) {
      LOGGER.warn("Cannot take partition {} over, and will keep trying: {}", number, fault);
    }
    lastFault = fault;
  }

  private void serve() throws IOException {
    CompletableFuture<String> over = new CompletableFuture<>();
    spell = over;
    PartitionLoop own = new PartitionLoop(loop);
    Consumer<String> onSpent =
        reason -> {
          // At once, since the log is about to call batches refused that may have been stored.
          own.shut();
          over.complete(reason);
        };
    try (Logs.Open open = logs.open(number, own, onSpent)) {
      if (over.isDone()) {
        throw new IOException(over.join());
      } else if (ending.isDone()) {
        return;
      }
      lastFault = "";
      Partition partition = CompletableFuture.supplyAsync(() -> hold(own, open.log), loop).join();
      String reason = over.join();
      if (ending.getNow(false)) {
        CompletableFuture<Boolean> drained = new CompletableFuture<>();
        own.execute(() -> partition.drain(() -> drained.complete(true)));
        drained.completeOnTimeout(false, DRAIN_MILLIS, MILLISECONDS).join();
      }
      own.shut();
      loop.execute(() -> gateway.release(number, partition, reason));
    } finally {
      own.shut();
    }
  }

  private Partition hold(Loop own, SourceLog log) {
    Partition partition = gateway.hold(number, own, log);
    log.sources.start(partition.context(), partition.catalog());
    return partition;
  }
}
