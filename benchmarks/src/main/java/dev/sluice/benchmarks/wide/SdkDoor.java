package dev.sluice.benchmarks.wide;

import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import java.util.ArrayList;
import java.util.List;

/** The SDK, with a call for each reading. */
record SdkDoor(ThinPeer peer) implements Door {
  @Override
  public void publish(String prefix, List<Load> loads) {
    List<Publisher> publishers = new ArrayList<>();
    for (Load load : loads) {
      Publisher publisher = peer.publisher(prefix + load.stream());
      publishers.add(publisher);
      load.readings().forEach(publisher::publish);
    }
    publishers.forEach(Publisher::flush); // Closing waits only so long.
    publishers.forEach(Publisher::close);
  }

  @Override
  public void trickle(String prefix, Load load, Pace pace) throws InterruptedException {
    try (Publisher publisher = peer.publisher(prefix + load.stream())) {
      for (int i = 0; i < load.readings().size(); i++) {
        publisher.publish(load.readings().get(i));
        pace.after(i + 1);
      }
    }
  }

  @Override
  public AutoCloseable subscribe(List<String> queries, Answer answer) {
    return peer.subscribeAll(
        queries,
        SubscribeOptions.defaults(),
        rows -> {
          for (int i = 0; i < rows.size(); i++) {
            answer.add(rows.reading(i));
          }
        });
  }

  @Override
  public AutoCloseable replay(String query, Answer answer) {
    return peer.subscribe(query, SubscribeOptions.defaults().fromStart().toNow(), answer::add);
  }
}
