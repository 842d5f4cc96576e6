package dev.sluice.it;

import dev.sluice.cli.shell.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One node of Kafka for all the tests that need no more, each under names of its own. */
final class SharedKafka {
  static final String USER = "sluice";
  static final String PASSWORD = "open-sesame";

  /** It starts when first used. Its spare listener wants {@link #USER} and {@link #PASSWORD}. */
  static final KafkaNodes KAFKA = start();

  private SharedKafka() {}

  private static KafkaNodes start() {
    try {
      Path folder = Files.createTempDirectory("kafka");
      KafkaNodes kafka =
          new KafkaNodes(
              folder,
              1,
              List.of(
                  "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                  "allow.everyone.if.no.acl.found=true",
                  "log.cleaner.backoff.ms=100",
                  "log.cleaner.dedupe.buffer.size=4000000",
                  "log.initial.task.delay.ms=0",
                  "log.retention.check.interval.ms=200",
                  "listeners={listeners},SASL_PLAINTEXT://{spare}",
                  "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
                  "sasl.enabled.mechanisms=PLAIN",
                  "listener.name.sasl_plaintext.plain.sasl.jaas.config="
                      + "org.apache.kafka.common.security.plain.PlainLoginModule required"
                      + " user_%s=\"%s\";".formatted(USER, PASSWORD)));
      Runtime.getRuntime().addShutdownHook(new Thread(() -> end(kafka, folder)));
      return kafka;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void end(KafkaNodes kafka, Path folder) {
    kafka.close();
    try {
      Folders.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
