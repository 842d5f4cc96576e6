package dev.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import java.util.Objects;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Finding retained values. */
class MqttRetainedTest extends MqttSite {
  @Test
  void seekingAmongRetainedValuesFindsWhatAScanWould() {
    SplittableRandom random = new SplittableRandom(1);
    SortedSet<String> topics = new TreeSet<>();
    for (int i = 0; i < 300; i++) {
      String topic = path(random, "", "a", "a-", "a0", "b", "$a");
      if (!topic.isEmpty() && topics.add(topic)) {
        site.mqtt().store(new Message(topic, new byte[1], 0, true, new byte[0], 0), outcome -> {});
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

  private static String path(SplittableRandom random, String... levels) {
    return String.join(
        "/", random.ints(random.nextInt(1, 5), 0, levels.length).mapToObj(i -> levels[i]).toList());
  }
}
