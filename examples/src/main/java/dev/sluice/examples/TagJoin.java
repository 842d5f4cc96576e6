package dev.sluice.examples;

import dev.sluice.client.Publisher;
import dev.sluice.client.SubscribeOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.readings.Reading;
import java.time.Duration;
import java.time.Instant;

/** Two dams each read 10,000 fish tags. Only the fish that passed both cross a link. */
public final class TagJoin {
  private static final String PASSAGES =
      """
      SELECT a.tag AS tag, a.@time AS below, b.@time AS above
      FROM lower_dam a JOIN upper_dam b WITHIN 7 DAYS ON a.tag = b.tag""";

  /** A row of the answer. */
  public record Passage(String tag, Instant below, Instant above) {}

  private TagJoin() {}

  /** Takes the addresses of three linked brokers: headquarters', and the two dams'. */
  public static void main(String[] args) {
    Instant spring = Instant.parse("2026-04-01T06:00:00Z");
    readTags(args[1], "lower_dam", 0, spring);
    readTags(args[2], "upper_dam", 9_999, spring.plus(Duration.ofDays(3)));

    try (ThinPeer hq = ThinPeer.connect(args[0])) {
      SubscribeOptions stored = SubscribeOptions.defaults().fromStart().toNow();
      hq.subscribe(PASSAGES, Passage.class, stored, TagJoin::print).await();
    }
  }

  private static void readTags(String broker, String stream, int firstTag, Instant time) {
    try (ThinPeer dam = ThinPeer.connect(broker);
        Publisher reader = dam.publisher(stream)) {
      for (int tag = firstTag; tag < firstTag + 10_000; tag++) {
        reader.publish(Reading.of("tag", "3DD." + tag).at(time));
      }
    }
  }

  private static void print(Passage passage) {
    Duration taken = Duration.between(passage.below(), passage.above());
    System.out.println(passage.tag() + " took " + taken.toHours() + " hours");
  }
}
