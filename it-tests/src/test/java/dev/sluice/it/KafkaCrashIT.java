package dev.sluice.it;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A lone node of Kafka crashes, and comes back without the markers of a committed transaction. */
class KafkaCrashIT extends OwnNetwork {
  private static final int MARKER_BYTES = 78;

  @Test
  void whatWasAcknowledgedIsKeptAndThePartitionGoesOn() throws IOException {
    try (KafkaNodes kafka = new KafkaNodes(sandbox.path("kafka"), 1, List.of())) {
      Site broker =
          sandbox
              .site("a")
              .with("--kafka " + kafka.servers() + " --site north --kafka-partitions 1")
              .start();
      broker.publish("s", Site.counting(0, 3));
      broker.stop();
      List<String> topics = List.of("sluice-north-state", kafka.topics("sluice-north-s-").get(0));
      Run.await("the last markers", () -> kafka.hasCommitted("sluice-north-0"));

      kafka.node(0).kill();
      for (String topic : topics) {
        Path file = sandbox.path("kafka/node-0/" + topic + "-0/" + "0".repeat(20) + ".log");
        try (FileChannel log = FileChannel.open(file, WRITE)) {
          log.truncate(log.size() - MARKER_BYTES);
        }
      }
      kafka.restart(0);
      broker.start();

      assertThat(broker.process().err()).contains("Ended a transaction");
      assertThat(Run.numbers(broker.ask("SELECT n FROM s").exits(0).out(), "n"))
          .containsExactly(0, 1, 2);
      broker.publish("s", Site.counting(3, 5));
      assertThat(Run.numbers(broker.ask("SELECT n FROM s").exits(0).out(), "n"))
          .containsExactly(0, 1, 2, 3, 4);
    }
  }
}
