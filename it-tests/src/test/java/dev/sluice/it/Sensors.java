package dev.sluice.it;

import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Publishers, each of which counts {@code n} up from 0 under its own {@code p}, until told. */
final class Sensors {
  private static final long PAUSE_NANOS = 20_000_000;

  private final List<Publisher> publishers;
  private final CompletableFuture<Integer> fed;
  private volatile boolean enough;

  /** Deals so many publishers among some connections. */
  Sensors(List<ThinPeer> peers, String stream, int count) {
    publishers =
        IntStream.range(0, count)
            .mapToObj(p -> peers.get(p * peers.size() / count).publisher(stream))
            .toList();
    fed = CompletableFuture.supplyAsync(this::feed, task -> new Thread(task).start());
  }

  /** Waits until each has had more acknowledged than it had been given at the time of the call. */
  void awaitHeadway() {
    List<CompletableFuture<Void>> flushed = publishers.stream().map(Publisher::flushAsync).toList();
    flushed.forEach(CompletableFuture::join);
    for (Publisher publisher : publishers) {
      long before = publisher.acknowledged();
      Run.await("more acknowledgements", () -> publisher.acknowledged() > before);
    }
  }

  /** Stops, waits until all is acknowledged, and returns how many readings each has published. */
  int finish() {
    enough = true;
    int count = fed.join();
    publishers.forEach(Publisher::flush);
    return count;
  }

  private int feed() {
    int n = 0;
    for (; !enough; n++) {
      for (int p = 0; p < publishers.size(); p++) {
        publishers.get(p).publish(Reading.of("p", p, "n", n, "even", n % 2 == 0));
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return n;
  }
}
