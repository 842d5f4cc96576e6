package dev.sluice.it.sdk;

import static dev.sluice.it.sdk.Sites.STORED;
import static dev.sluice.it.sdk.Sites.publish;
import static dev.sluice.it.sdk.Sites.range;
import static dev.sluice.it.sdk.Sites.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Outcome;
import dev.sluice.client.Publisher;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Nothing is lost or repeated when brokers stop. */
class OutagesTest extends WithBroker {
  @Test
  void restartsInMidPublishLoseAndRepeatNothing() {
    Numbers live = new Numbers();
    sites.connect("site").subscribe(ALL, live);
    Publisher publisher = peer.publisher("s");
    AtomicBoolean enough = new AtomicBoolean();
    CompletableFuture<Integer> published =
        CompletableFuture.supplyAsync(
            () -> {
              int count = 0;
              while (!enough.get()) {
                publisher.publish(Reading.of("n", count++));
              }
              publisher.flush();
              return count;
            });

    for (int restart = 0; restart < 3; restart++) {
      long before = publisher.acknowledged();
      until(() -> publisher.acknowledged() > before + 10_000);
      enough.set(restart == 2);
      sites.stop("site");
      sites.start("site");
    }

    int count = published.join();
    Numbers stored = new Numbers();
    peer.subscribe(ALL, STORED, stored).await();
    assertThat(publisher.acknowledged()).isEqualTo(count);
    assertThat(stored.all().equals(range(0, count))).as("stored once, in order").isTrue();
    assertThat(live.await(count).equals(range(0, count))).as("seen once, in order").isTrue();
  }

  @Test
  void aSubscriptionResumesAtAnotherBroker() {
    publish(peer, "s", -10, 0);
    sites.start("east", "site");
    sites.start("west", "site");
    ThinPeer roaming = sites.connect("east", "west");
    until(() -> roaming.status().getBrokersCount() == 3);
    Numbers numbers = new Numbers();
    roaming.subscribe(ALL, numbers);
    publish(peer, "s", 0, 50_000);
    numbers.await(1);

    sites.stop("east");
    publish(peer, "s", 50_000, 100_000);

    assertThat(numbers.await(100_000)).isEqualTo(range(0, 100_000));
    assertThat(roaming.status().getName()).isEqualTo("west");
  }

  @Test
  void nowStaysWhereItWasThoughNothingArrivedBeforeTheOutage() {
    publish(peer, "s", -10, 0);
    sites.start("hq", "site");
    ThinPeer atHq = sites.connect("hq");
    until(() -> atHq.status().getBrokersCount() == 2);
    Numbers numbers = new Numbers();
    atHq.subscribe(ALL, numbers);

    sites.stop("hq");
    publish(peer, "s", 0, 10);
    sites.start("hq", "site");

    assertThat(numbers.await(10)).isEqualTo(range(0, 10));
  }

  @Test
  void aPublisherWithNothingInFlightMovesToAnotherBroker() {
    sites.start("first");
    ThinPeer roaming = sites.connect("first", "site");
    Publisher publisher = roaming.publisher("s");
    publisher.publish(Reading.of("n", 0));
    publisher.flush();

    sites.stop("first");
    assertThat(roaming.status().getName()).isEqualTo("site");
    publisher.publish(Reading.of("n", 1));
    publisher.flush();

    Numbers numbers = new Numbers();
    peer.subscribe(ALL, STORED, numbers).await();
    assertThat(numbers.all()).containsExactly(1L);
  }

  @Test
  void aSubscriptionGoesOnWithAWipedBrokersNewReadings() {
    Numbers numbers = new Numbers();
    peer.subscribe(ALL, numbers);
    publish(peer, "s", 0, 10);
    numbers.await(10);

    sites.stop("site");
    sites.startOn("new disk", "site");
    until(() -> peer.status().getSubscribersCount() == 1);
    publish(peer, "s", 10, 20);

    assertThat(numbers.await(20)).isEqualTo(range(0, 20));
  }

  @Test
  void aOneTimeQuerySaysWhichOriginItLacks() {
    sites.start("gone", "site");
    publish(sites.connect("gone"), "s", 0, 10);
    until(() -> peer.explain(ALL).getOriginsCount() == 1);
    sites.stop("gone");

    Outcome outcome = peer.subscribe(ALL, STORED.onNotice(notice -> {}), reading -> {}).await();

    assertThat(outcome.finished()).isTrue();
    assertThat(outcome.missing()).singleElement().asString().contains("'gone'");
  }
}
