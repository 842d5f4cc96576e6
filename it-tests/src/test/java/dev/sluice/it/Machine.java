package dev.sluice.it;

import java.nio.file.Path;
import java.util.Map;

/**
 * A pretended computer, with a shell open on it: namespaces with an address and a home of their
 * own, in which changes to the system's folders go to memory. It takes root.
 *
 * <p>{@code machine/} among the test resources sets it up, and has stand-ins for {@code sudo},
 * {@code scp} and {@code systemctl}.
 */
final class Machine {
  private static final Path SCRIPTS =
      Sandbox.CHECKOUT.resolve("it-tests/src/test/resources/machine").normalize();

  private final Sandbox sandbox;
  private final String name;
  private final Run shell;
  private int blocks;

  /** Starts a machine, plugs it into a switch as 10.9.0.{@code number}, and enters a folder. */
  Machine(Sandbox sandbox, Run theSwitch, String name, int number, Path folder) {
    this.sandbox = sandbox;
    this.name = name;
    shell =
        sandbox.shell(
            Map.of(),
            "exec unshare --net --mount --pid --fork --kill-child sh '%s/boot' %s %d %d '%s'"
                .formatted(SCRIPTS, name, number, theSwitch.pid(), folder));
    shell.untilSaid("booted");
  }

  /** Starts a network that machines can be plugged into, and that reaches nothing else. */
  static Run newSwitch(Sandbox sandbox) {
    Programs.require("ip");
    if (!sandbox.shell(Map.of(), "unshare --net --mount true").succeeds()) {
      Programs.skip("only root may make the namespaces that stand for machines");
    }
    return sandbox
        .shell(
            Map.of(),
            "exec unshare --net sh -ec 'ip link add switch up type bridge; echo on; exec cat'")
        .untilSaid("on");
  }

  /** Runs commands in its shell, expects each to succeed, and returns what they printed. */
  String run(String commands) {
    String file = sandbox.write(name + "-block-" + ++blocks, commands);
    int before = shell.out().length();
    shell.type(". '%s' </dev/null\necho '[%s]'\n".formatted(sandbox.path(file), file));
    return shell.untilSaid("[" + file + "]").out().substring(before);
  }

  void awaitSaid(String words) {
    shell.untilSaid(words);
  }
}
