package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Finding retained values, and their deletions. */
class MqttRetainedTest extends MqttSite {
  @Test
  void seekingAmongRetainedValuesFindsWhatAScanWould() {
    SplittableRandom random = new SplittableRandom(1);
    SortedSet<String> topics = new TreeSet<>();
    for (int i = 0; i < 300; i++) {
      String topic = path(random, "", "a", "a-", "a0", "b", "$a");
      if (!topic.isEmpty() && topics.add(topic)) {
        retain(topic, 1);
      }
    }
    pass(1);

    for (int i = 0; i < 2000; i++) {
      String text =
          path(random, "", "a", "a-", "a0", "ab", "$a", "+", "+")
              + (random.nextInt(3) == 0 ? "/#" : "");
      TopicFilter filter = text.isEmpty() ? TopicFilter.ALL : TopicFilter.of(text);
      Retained retained = site.mqtt().retained();
      Stream<String> found =
          Stream.iterate(
                  retained.next(filter, null),
                  Objects::nonNull,
                  last -> retained.next(filter, last.message().topic()))
              .map(value -> value.message().topic());
      assertThat(found).as(text).isEqualTo(topics.stream().filter(filter::matches).toList());
    }
  }

  @Test
  void theLatestDeletionsAreRememberedUntilTheirTopicsHaveValuesAgain() {
    List<String> topics = IntStream.range(1000, 3000).mapToObj(i -> "t/" + i).toList();
    for (String topic : topics) {
      retain(topic, 1);
      retain(topic, 0);
    }
    retain("t/2999", 1);
    retain("t/never set", 0);
    pass(1);
    restart();

    List<String> deleted =
        Stream.iterate(nextDeletion(null), Objects::nonNull, last -> nextDeletion(last.topic()))
            .map(Retained.Value::topic)
            .toList();

    assertThat(deleted)
        .hasSizeBetween(500, 1000)
        .isEqualTo(topics.subList(1999 - deleted.size(), 1999));
  }

  private Retained.Value nextDeletion(String afterTopic) {
    return site.mqtt().retained().nextDeletion(TopicFilter.ALL, afterTopic, 0);
  }

  private void retain(String topic, int bytes) {
    site.mqtt().store(new Message(topic, new byte[bytes], 0, true, new byte[0], 0), outcome -> {});
  }

  private static String path(SplittableRandom random, String... levels) {
    return String.join(
        "/", random.ints(random.nextInt(1, 5), 0, levels.length).mapToObj(i -> levels[i]).toList());
  }
}
