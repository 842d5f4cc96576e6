package dev.sluice.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs Jazzer on each reader of untrusted input, in a JVM of its own with a small heap. By default
 * a run is short and has a fixed seed; {@code it-tests/fuzz} sets {@code fuzz.seconds} for a long
 * one, which keeps its corpus. Logs and failing inputs are left in {@code target/fuzz}.
 */
@Timeout(value = 7, unit = TimeUnit.DAYS) // Jazzer limits the time of each input and of the run.
class FuzzIT {
  private static final Integer SECONDS = Integer.getInteger("fuzz.seconds");
  private static final int SHORT_RUN_INPUTS = 20_000;
  private static final int SHOWN_LOG_CHARS = 6000;
  private static final Pattern NEEDED_LIBRARY =
      Pattern.compile("jazzer|protobuf|antlr|jackson-core|jts|fastutil|hash4j|assertj");

  @TempDir Path scratch;

  @Test
  void theFrameDecoder() throws Exception {
    fuzz(FrameFuzzer.class, FrameFuzzer.seeds());
  }

  @Test
  void theBatchCodec() throws Exception {
    fuzz(BatchFuzzer.class, BatchFuzzer.seeds());
  }

  @Test
  void theQueryParser() throws Exception {
    fuzz(QueryFuzzer.class, QueryFuzzer.seeds());
  }

  private void fuzz(Class<?> target, List<byte[]> seeds) throws IOException, InterruptedException {
    Path folder = Path.of("target", "fuzz", target.getSimpleName()).toAbsolutePath();
    Path kept = Files.createDirectories(folder.resolve("corpus"));
    Path corpus = SECONDS == null ? scratch : kept;
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(corpus.resolve("seed-" + i), seeds.get(i));
    }
    Path log = folder.resolve("log");
    Process jazzer =
        new ProcessBuilder(command(target, corpus))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int exitCode = jazzer.waitFor();
      String said = Files.readString(log, ISO_8859_1);
      String end = said.substring(Math.max(0, said.length() - SHOWN_LOG_CHARS));
      assertThat(exitCode).as("exit code of Jazzer, whose log %s ends:%n%s", log, end).isZero();
      assertThat(end).containsPattern("Done \\d+ runs");
    } finally {
      jazzer.destroyForcibly();
    }
  }

  /** Jazzer scans every class on it, so Kafka's and the like would fill the small heap. */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(
            entry ->
                entry.contains("target")
                    || NEEDED_LIBRARY.matcher(Path.of(entry).getFileName().toString()).lookingAt())
        .collect(joining(File.pathSeparator));
  }

  private static List<String> command(Class<?> target, Path corpus) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-ea:dev.sluice...",
                "-XX:+UseSerialGC",
                SECONDS == null ? "-XX:TieredStopAtLevel=1" : "-XX:+TieredCompilation",
                "-XX:-OmitStackTraceInFastThrow",
                "-cp",
                classPath(),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=dev.sluice.**",
                "-timeout=60",
                // The heap is the limit. The resident peak that libFuzzer sees is the parent's too.
                "-rss_limit_mb=0",
                corpus.toString()));
    command.addAll(
        SECONDS == null
            ? List.of("-seed=1", "-runs=" + SHORT_RUN_INPUTS)
            : List.of("-max_total_time=" + SECONDS));
    return command;
  }
}
