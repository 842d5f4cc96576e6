package dev.sluice.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Retained;
import dev.sluice.predicate.topic.TopicFilter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Whatever breaks, a {@code $site/} subscriber gets each message once, and the true last values.
 */
class SiteFeedStormTest {
  @Test
  void amongEquals() {
    Seeds.forEach(20, seed -> new Run(new Storm(seed)).run());
  }

  @Test
  void whenTheSitesAreEdges() {
    Seeds.forEach(10, seed -> new Run(new Storm(seed, Storm.Cast.EDGES)).run());
  }

  private static final class Run {
    private static final int STEPS = 60;
    private static final String PADDING = " ".repeat(600);

    private final Storm storm;
    private final Simulation network;
    private final Timeline timeline;
    private final SplittableRandom random;
    private final int topics;

    /** By number, the topic that each acknowledged message is shown under. Deletions have none. */
    private final Map<Integer, String> stored = new TreeMap<>();

    /** The number of the first message after each one's SUBACK. */
    private final Map<Mirror, Integer> starts = new LinkedHashMap<>();

    private final List<Mirror> mirrors = new ArrayList<>();
    private int sent;

    Run(Storm storm) {
      this.storm = storm;
      network = storm.network;
      timeline = network.timeline;
      random = timeline.random;
      topics = timeline.anyOf(List.of(3, 30, 600));
    }

    void run() {
      storm.build();
      for (int step = 0; step < STEPS; step++) {
        storm.step(this::work);
      }
      // Faults that are still to end, or to begin.
      timeline.runFor(Duration.ofMinutes(3));
      storm.heal();
      mirrors.stream().filter(each -> !each.isConnected()).forEach(Mirror::reconnect);
      timeline.runFor(Duration.ofMinutes(1));
      network.settle(() -> mirrors.stream().map(this::lack).flatMap(Optional::stream).findFirst());
      for (Mirror mirror : mirrors) {
        mirror.live.stream()
            .filter(message -> message.payload().length > 0)
            .collect(Collectors.groupingBy(message -> message.topic().split("/", 3)[1]))
            .values()
            .forEach(
                messages ->
                    assertThat(messages.stream().map(Run::number).toList())
                        .as("ONCE_IN_ORDER")
                        .isSorted()
                        .doesNotHaveDuplicates());
        assertThat(mirror.retained.stream().map(Message::topic))
            .as("EACH_VALUE_ONCE")
            .doesNotHaveDuplicates();
      }
    }

    private void work() {
      int choice = random.nextInt(20);
      if (choice < 14) {
        publish(timeline.anyOf(network.machines), random.nextInt(1, topics / 2 + 2));
      } else if (choice < 16 || mirrors.isEmpty()) {
        subscribe();
      } else {
        timeline.anyOf(mirrors).reconnect();
      }
    }

    private void subscribe() {
      Machine at =
          timeline.anyOf(network.machines.stream().filter(each -> !each.isEdge()).toList());
      String site = random.nextBoolean() ? "+" : timeline.anyOf(network.machines).name;
      String filter = timeline.anyOf(List.of("#", "0/#", "+/1"));
      Mirror mirror = new Mirror(timeline, at, "$site/" + site + "/" + filter);
      mirror.onFirstOpened = () -> starts.put(mirror, sent);
      mirrors.add(mirror.reconnect());
    }

    private void publish(Machine site, int count) {
      for (int i = 0; i < count && site.isUp(); i++) {
        int number = sent++;
        int key = random.nextInt(topics);
        String topic = key % 2 + "/" + key / 2;
        boolean deletes = random.nextInt(5) == 0;
        byte[] payload = (deletes ? "" : number + PADDING).getBytes(UTF_8);
        boolean retain = deletes || random.nextInt(5) > 0;
        site.core()
            .mqtt()
            .store(
                new Message(topic, payload, 1, retain, Message.NO_PROPERTIES, 0),
                outcome -> {
                  if (outcome.refusal() == null && !deletes) {
                    stored.put(number, shown(site, topic));
                  }
                });
      }
    }

    private Optional<String> lack(Mirror mirror) {
      TopicFilter filter = TopicFilter.of(mirror.filter);
      Map<Integer, String> owed = new TreeMap<>(stored);
      int start = starts.getOrDefault(mirror, 0);
      owed.entrySet().removeIf(each -> each.getKey() < start || !filter.matches(each.getValue()));
      mirror.live.stream()
          .filter(each -> each.payload().length > 0)
          .map(Run::number)
          .forEach(owed::remove);
      if (!owed.isEmpty()) {
        return Optional.of(mirror.filter + " lacks " + owed);
      }
      Map<String, String> wrong = new TreeMap<>();
      Map<String, String> truth = truth(filter);
      Stream.concat(truth.keySet().stream(), mirror.values.keySet().stream())
          .filter(topic -> !Objects.equals(truth.get(topic), mirror.values.get(topic)))
          .forEach(
              topic ->
                  wrong.put(
                      topic,
                      mirror.values.getOrDefault(topic, "none").strip()
                          + " for "
                          + truth.getOrDefault(topic, "none").strip()));
      return wrong.isEmpty()
          ? Optional.empty()
          : Optional.of(mirror.filter + " from " + start + " has " + wrong);
    }

    private Map<String, String> truth(TopicFilter filter) {
      Map<String, String> values = new TreeMap<>();
      for (Machine site : network.machines) {
        Retained held = site.core().mqtt().retained();
        Retained.Value value = held.next(TopicFilter.ALL, null);
        for (; value != null; value = held.next(TopicFilter.ALL, value.message().topic())) {
          values.put(shown(site, value.message().topic()), Mirror.text(value.message()));
        }
      }
      values.keySet().removeIf(topic -> !filter.matches(topic));
      return values;
    }

    private static String shown(Machine site, String topic) {
      return "$site/" + site.name + "/" + topic;
    }

    private static int number(Message message) {
      return Integer.parseInt(Mirror.text(message).strip());
    }
  }
}
