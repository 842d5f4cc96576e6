package dev.sluice.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.rig.Rig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code sluice pub} and {@code sluice sub}.
 *
 * @param options those that say how to reach the broker
 */
record CommandDoor(Rig rig, List<String> options) implements Door {
  @Override
  public void publish(String prefix, List<Load> loads) throws Exception {
    for (Load load : loads) {
      Path file = Files.write(rig.file("load"), load.file().array());
      rig.run("pub", sluice("pub", prefix + load.stream(), file.toString()));
    }
  }

  @Override
  public void trickle(String prefix, Load load, Pace pace) throws Exception {
    Process pub = start("pub", prefix + load.stream());
    try (OutputStream pipe = pub.getOutputStream()) {
      for (int i = 0; i < load.messages().size(); i++) {
        ByteBuffer line = load.messages().get(i);
        pipe.write(line.array(), line.arrayOffset() + line.position(), line.remaining());
        pipe.flush();
        pace.after(i + 1);
      }
    }
    if (pub.waitFor() != 0) {
      throw new IOException(new String(pub.getErrorStream().readAllBytes(), UTF_8));
    }
  }

  @Override
  public AutoCloseable subscribe(List<String> queries, Answer answer) throws IOException {
    Process sub = start("sub", "--file", Files.write(rig.file("queries"), queries).toString());
    if (sub.errorReader(UTF_8).lines().noneMatch(line -> line.contains("subscribed"))) {
      throw new IOException("sub ended before it had subscribed");
    }
    return follow(sub, answer);
  }

  @Override
  public AutoCloseable replay(String query, Answer answer) throws IOException {
    return follow(start("sub", query, "--from=start", "--to=now"), answer);
  }

  private static AutoCloseable follow(Process sub, Answer answer) {
    answer.follow(sub.getInputStream());
    return () -> sub.destroyForcibly().waitFor();
  }

  private Process start(String... words) throws IOException {
    Process process = sluice(words).start();
    rig.<AutoCloseable>own(process::destroyForcibly);
    return process;
  }

  private ProcessBuilder sluice(String... words) {
    List<String> command = new ArrayList<>();
    command.add(Report.checkout().resolve("bin/sluice").toString());
    command.addAll(List.of(words));
    command.addAll(options);
    return new ProcessBuilder(command);
  }
}
