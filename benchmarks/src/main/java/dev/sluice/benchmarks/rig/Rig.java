package dev.sluice.benchmarks.rig;

import dev.sluice.benchmarks.Report;
import dev.sluice.cli.shell.Folders;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Owns the processes, clients and folder of one set-up, and ends them in reverse order when it is
 * closed or the JVM exits. The folder lies in the checkout, since a temp folder may be in memory,
 * where an fsync is free.
 */
public final class Rig implements AutoCloseable {
  /** The address that every server listens on. */
  public static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final long POLL_MILLIS = 10;
  private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

  private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
  private final Thread onExit = new Thread(this::endAll);
  private final Path folder;
  private final Deque<Server> servers = new ConcurrentLinkedDeque<>();
  private final Set<Long> ended = ConcurrentHashMap.newKeySet();

  /** Makes an empty rig. */
  public Rig() throws IOException {
    folder = Files.createTempDirectory(Report.checkout().resolve("benchmarks/target"), "rig");
    own(() -> Folders.delete(folder));
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  /** Returns a port that nothing listens on, and that this JVM has not given out before. */
  public static int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        if (PORTS_GIVEN.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      }
    }
  }

  /** Finds a server's program on the PATH, or where Debian keeps those that users do not run. */
  public static Optional<Path> find(String program) {
    return Stream.of(
            (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Polls until a condition holds, and throws if that takes too long. */
  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("gave up waiting for " + what);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** Returns a path in the rig's folder. */
  public Path file(String name) {
    return folder.resolve(name);
  }

  /** Takes something to close. */
  public <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Runs a command to its end. */
  public void run(String name, ProcessBuilder command) throws Exception {
    if (start(name, command).waitFor() != 0) {
      throw failure(name);
    }
  }

  /** Starts a server, and returns once it listens on its port. */
  public void serve(String name, int port, ProcessBuilder command) throws Exception {
    long startNanos = System.nanoTime();
    Process server = start(name, command);
    await(name + " to listen", () -> !server.isAlive() || isListening(port));
    if (!server.isAlive()) {
      throw failure(name);
    }
    servers.add(new Server(server.pid(), (System.nanoTime() - startNanos) / 1e9));
    own(
        () -> {
          if (!server.isAlive() && !ended.contains(server.pid())) {
            System.err.println(failure(name).getMessage());
          }
        });
  }

  /** Sends one of its servers SIGKILL, or else SIGTERM, and returns at once. */
  public void end(Server server, boolean forcibly) {
    ended.add(server.pid());
    ProcessHandle.of(server.pid())
        .ifPresent(forcibly ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
  }

  /** Returns the server that was started last. */
  public Server lastServer() {
    return servers.getLast();
  }

  @Override
  public void close() {
    endAll();
    Runtime.getRuntime().removeShutdownHook(onExit);
  }

  private Process start(String name, ProcessBuilder command) throws IOException {
    Process process =
        command.redirectErrorStream(true).redirectOutput(file(name + ".out").toFile()).start();
    own(
        () -> {
          process.destroy();
          if (!process.waitFor(2, TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
          }
        });
    return process;
  }

  private IllegalStateException failure(String name) throws IOException {
    return new IllegalStateException(name + " ended:\n" + Files.readString(file(name + ".out")));
  }

  /** Returns whether something listens on a port. */
  public static boolean isListening(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private void endAll() {
    for (AutoCloseable next = owned.poll(); next != null; next = owned.poll()) {
      try {
        next.close();
      } catch (Exception e) {
        System.err.println("while clearing up: " + e);
      }
    }
  }
}
