package dev.sluice.it.sdk;

import static dev.sluice.it.sdk.Sites.STORED;
import static dev.sluice.it.sdk.Sites.publish;
import static dev.sluice.it.sdk.Sites.range;
import static dev.sluice.it.sdk.Sites.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.sluice.client.Publisher;
import dev.sluice.client.QueryException;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What is published is what queries answer. */
class QueriesTest extends WithBroker {
  record Weather(String station, double temp, Integer humid) {}

  @Test
  void aSubscriptionGetsWhatMatchesFromNowOn() {
    publish(peer, "s", 0, 100);
    Numbers numbers = new Numbers();
    peer.subscribe(ALL + " WHERE n < 50 OR n >= 150", numbers);
    publish(peer, "s", 100, 200);

    assertThat(numbers.await(50)).isEqualTo(range(150, 200));
  }

  @Test
  void recordsGoInAndComeOut() {
    List<Weather> hot = new CopyOnWriteArrayList<>();
    peer.subscribe("SELECT * FROM weather WHERE temp > 30", Weather.class, hot::add);
    Publisher weather = peer.publisher("weather");
    weather.publish(new Weather("EWR", 31.5, null));
    weather.publish(new Weather("JFK", 12, 80));
    weather.publish(new Weather("LGA", 33, 40));
    weather.flushAsync().join();

    assertThat(weather.acknowledged()).isEqualTo(3);
    until(() -> hot.size() == 2);
    assertThat(hot).containsExactly(new Weather("EWR", 31.5, null), new Weather("LGA", 33, 40));
  }

  @Test
  void aNullOutputIsAFieldWhoseValueIsNull() {
    publish(peer, "s", 1, 2);
    List<Reading> rows = new ArrayList<>();

    peer.subscribe("SELECT nope, n * 2 AS twice, * FROM s", STORED, rows::add).await();

    assertThat(rows).hasToString("[{nope=null, twice=2, n=1}]");
  }

  @Test
  void aOneTimeQueryKeepsToItsTimes() {
    Instant noon = Instant.parse("2020-01-01T12:00:00Z");
    try (Publisher publisher = peer.publisher("s")) {
      range(0, 10).forEach(n -> publisher.publish(Reading.of("n", n).at(noon.plusSeconds(n))));
    }
    Numbers numbers = new Numbers();
    var options = SubscribeOptions.defaults().from(noon.plusSeconds(3)).to(noon.plusMillis(6500));

    assertThat(peer.subscribe(ALL, options, numbers).await().complete()).isTrue();
    assertThat(numbers.all()).isEqualTo(range(3, 7));
  }

  @Test
  void aRefusedQueryNamesItsNumberLineAndColumn() {
    List<String> queries = List.of(ALL, "SELECT *\nFROM s WHERE > 1");

    assertThatExceptionOfType(QueryException.class)
        .isThrownBy(() -> peer.subscribeAll(queries, SubscribeOptions.defaults(), rows -> {}))
        .withMessageStartingWith("query 2, line 2, column 14: ")
        .extracting(QueryException::query, QueryException::line, QueryException::column)
        .containsExactly(2, 2, 14);
    assertThatExceptionOfType(QueryException.class).isThrownBy(() -> peer.explain("SELECT"));
    assertThat(peer.explain(ALL).getStream()).isEqualTo("s");
    assertThat(peer.status().getSubscribersList()).isEmpty();
  }

  @Test
  void aHundredThousandQueriesShareOneSubscription() {
    List<String> queries =
        IntStream.range(0, 100_000).mapToObj(i -> "SELECT n FROM s WHERE n = " + i).toList();
    Numbers numbers = new Numbers();
    peer.subscribeAll(
        queries,
        SubscribeOptions.defaults(),
        rows -> {
          for (int i = 0; i < rows.size(); i++) {
            Object n = rows.batch(i).column("n").get(rows.row(i));
            numbers.accept(Reading.of("n", n.equals((long) rows.query(i)) ? n : -1));
          }
        });
    publish(peer, "s", 90_000, 110_000);

    assertThat(numbers.await(10_000)).isEqualTo(range(90_000, 100_000));
  }

  @Test
  void aThousandSubscriptionsEachGetTheirOwnRows() {
    List<Numbers> each = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      each.add(new Numbers());
      peer.subscribe(ALL + " WHERE n BETWEEN " + 10 * i + " AND " + (10 * i + 19), each.get(i));
    }
    publish(peer, "s", 0, 10_010);

    for (int i = 0; i < 1000; i++) {
      assertThat(each.get(i).await(20)).isEqualTo(range(10L * i, 10L * i + 20));
    }
  }

  @Test
  void threadsShareAPublisherAndClosingThePeerFlushesIt() {
    try (ThinPeer other = sites.connect("site")) {
      Publisher publisher = other.publisher("s");
      LongStream.range(0, 50_000).parallel().forEach(n -> publisher.publish(Reading.of("n", n)));
    }
    Numbers numbers = new Numbers();

    peer.subscribe(ALL, STORED, numbers).await();

    assertThat(numbers.all().stream().sorted().toList()).isEqualTo(range(0, 50_000));
  }

  @Test
  void theLargestReadingArrivesWhole() {
    Reading large = Reading.of("text", "\u20ac".repeat(4_194_000));
    try (Publisher publisher = peer.publisher("s")) {
      publisher.publish(large);
    }
    List<Reading> rows = new ArrayList<>();

    peer.subscribe(ALL, STORED, rows::add).await();

    assertThat(rows.equals(List.of(large))).isTrue();
  }
}
