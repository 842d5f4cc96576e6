package dev.sluice.it.sdk;

import static dev.sluice.it.sdk.Sites.STORED;
import static dev.sluice.it.sdk.Sites.publish;
import static dev.sluice.it.sdk.Sites.range;
import static dev.sluice.it.sdk.Sites.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.sluice.client.Cursor;
import dev.sluice.client.SluiceException;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.Subscription;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What callbacks may do, and what the cursor then covers. */
class CallbacksTest extends WithBroker {
  @Test
  void aCallbackThatThrowsEndsItsSubscriptionBeforeThatReading() {
    publish(peer, "s", 0, 1000);
    RuntimeException thrown = new IllegalStateException("no");
    List<SluiceException> heard = new CopyOnWriteArrayList<>();

    Subscription failing =
        peer.subscribe(
            ALL,
            STORED.onError(heard::add),
            reading -> {
              if (reading.getLong("n") == 600) {
                throw thrown;
              }
            });

    assertThatExceptionOfType(SluiceException.class).isThrownBy(failing::await).withCause(thrown);
    assertThat(heard).singleElement().extracting(Throwable::getCause).isSameAs(thrown);
    assertThat(after(failing.cursor())).isEqualTo(range(600, 1000));
  }

  @Test
  void closeWaitsForTheRunningCallbackAndTheCursorCoversIt() {
    Numbers numbers = new Numbers();
    CompletableFuture<Void> letGo = new CompletableFuture<>();
    Subscription subscription =
        peer.subscribe(
            ALL,
            numbers.andThen(
                reading -> {
                  if (reading.getLong("n") == 10) {
                    letGo.join();
                  }
                }));
    publish(peer, "s", 0, 100);
    numbers.await(11);
    Cursor during = subscription.cursor();

    CompletableFuture<Void> closed = CompletableFuture.runAsync(subscription::close);
    until(() -> peer.status().getSubscribersCount() == 0);
    assertThat(closed).isNotDone();
    letGo.complete(null);
    closed.join();

    assertThat(numbers.all()).isEqualTo(range(0, 11));
    assertThat(subscription.await().finished()).isFalse();
    assertThat(after(during)).isEqualTo(range(10, 100));
    assertThat(after(subscription.cursor())).isEqualTo(range(11, 100));
  }

  @Test
  void aCallbackMayPublishFlushSubscribeAndClose() {
    Numbers echoes = new Numbers();
    CompletableFuture<Subscription> self = new CompletableFuture<>();
    self.complete(
        peer.subscribe(
            ALL,
            reading -> {
              peer.subscribe("SELECT * FROM echo", echoes);
              publish(peer, "echo", 0, 5);
              self.join().close();
            }));
    // More than a credit window, so that the broker is waiting for this callback too.
    publish(peer, "s", 0, 500_000);

    self.join().await();
    assertThat(echoes.await(5)).isEqualTo(range(0, 5));
    assertThat(after(self.join().cursor())).hasSize(499_999);
  }

  @Test
  void aPeerThatClosesHasSeenItsOwnReadings() {
    for (long n = 0; n < 20; n++) {
      Numbers numbers = new Numbers();
      try (ThinPeer brief = sites.connect("site")) {
        // Every other time the stream is new, and its first rows come from the log.
        brief.subscribe(ALL + n / 2, numbers);
        brief.publisher("s" + n / 2).publish(Reading.of("n", n));
      }
      assertThat(numbers.all()).containsExactly(n);
    }
  }

  @Test
  void aCallbackMayCloseThePeer() {
    publish(peer, "s", 0, 10);
    Numbers numbers = new Numbers();

    peer.subscribe(ALL, STORED, numbers.andThen(reading -> peer.close())).await();

    assertThat(numbers.all()).containsExactly(0L);
  }

  @Test
  void aQuietSubscriptionHearsOfItsCursorAtTheStartAndAsItMoves() {
    publish(peer, "s", 0, 10);
    List<Cursor> cursors = new CopyOnWriteArrayList<>();
    Subscription quiet =
        peer.subscribe(
            ALL + " WHERE n < 0", SubscribeOptions.defaults().onCursor(cursors::add), row -> {});
    Cursor start = quiet.cursor();
    until(() -> cursors.contains(start));
    publish(peer, "s", 10, 20);

    assertThat(after(start)).isEqualTo(range(10, 20));
    until(() -> after(cursors.get(cursors.size() - 1)).isEmpty());
  }

  @Test
  void eachBatchOfRowsCarriesTheCursorJustAfterIt() {
    publish(peer, "s", 0, 20_000);
    List<Cursor> cursors = new ArrayList<>();
    List<Long> lasts = new ArrayList<>();

    peer.subscribeAll(
            List.of(ALL),
            STORED,
            rows -> {
              cursors.add(rows.cursor());
              lasts.add(rows.reading(rows.size() - 1).getLong("n"));
            })
        .await();

    assertThat(lasts).endsWith(19_999L);
    for (int i = 0; i < cursors.size(); i++) {
      assertThat(after(cursors.get(i))).isEqualTo(range(lasts.get(i) + 1, 20_000));
    }
  }

  /** Returns the stored readings that a cursor does not cover, going by its token. */
  private List<Long> after(Cursor cursor) {
    Numbers numbers = new Numbers();
    peer.subscribe(ALL, STORED.cursor(Cursor.parse(cursor.toString())), numbers).await();
    return numbers.all();
  }
}
