package dev.sluice.examples;

import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.time.Instant;

/** Two vans drive east. Headquarters asks afterwards which of them entered the yard, and when. */
public final class FleetFence {
  // DEDUP leaves one row for each visit, not one for each position inside.
  private static final String VISITS =
      """
      SELECT van, @time AS entered FROM positions
      WHERE ST_Contains('POLYGON((8.40 47.19, 8.42 47.19, 8.42 47.21, 8.40 47.21, 8.40 47.19))', lon, lat)
      DEDUP BY van WITHIN 1 HOUR""";

  private FleetFence() {}

  /** Takes the addresses of two linked brokers: headquarters' and the one that the vans reach. */
  public static void main(String[] args) {
    try (ThinPeer hq = ThinPeer.connect(args[0]);
        ThinPeer road = ThinPeer.connect(args[1])) {
      Instant start = Instant.parse("2026-03-02T08:00:00Z");
      try (Publisher positions = road.publisher("positions")) {
        for (int minute = 0; minute < 60; minute++) {
          Instant time = start.plusSeconds(60L * minute);
          double lon = 8.301 + 0.004 * minute;
          positions.publish(Reading.of("van", "blue", "lon", lon, "lat", 47.20).at(time));
          positions.publish(Reading.of("van", "red", "lon", lon, "lat", 47.25).at(time));
        }
      }

      SubscribeOptions stored = SubscribeOptions.defaults().fromStart().toNow();
      hq.subscribe(
              VISITS,
              stored,
              visit ->
                  System.out.println(
                      visit.get("van") + " entered the yard at " + visit.get("entered")))
          .await();
    }
  }
}
