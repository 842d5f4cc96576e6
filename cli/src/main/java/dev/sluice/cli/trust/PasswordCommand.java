package dev.sluice.cli.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.TextFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice trust password}. */
@Command(
    name = "password",
    description =
        "Set an MQTT device's password, from standard input. It opens that broker's own topics"
            + " only. In a pattern, %%u stands for the user name.",
    footer = {
      "",
      "Examples:",
      "  echo s3cret | sluice trust password valve --credentials north.credentials \\",
      "    --publish 'tele/%%u/#' --keep"
    })
final class PasswordCommand implements Callable<Integer> {
  private static final String USER = "%u";

  @Parameters(paramLabel = "NAME", arity = "0..1", description = "The device's user name.")
  private @Nullable String name;

  @Option(
      names = "--import",
      paramLabel = "FILE",
      description = "Take every user of a Mosquitto password file instead.")
  private @Nullable Path imported;

  @Mixin private Flags.BrokerFolders folders = new Flags.BrokerFolders();
  @Mixin private Flags.Grants grants = new Flags.Grants();
  @Mixin private Flags.Existing existing = new Flags.Existing();

  private final Console console;

  PasswordCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    List<Credentials> brokers = folders.atLeastOne(console);
    List<Grant> granted = grants.list();
    if (granted.stream()
        .anyMatch(
            grant ->
                grant.target() != Grant.Target.TOPIC
                    || grant.action() == Grant.Action.ADMINISTER)) {
      throw CommandFailure.badInput(
          "a password may only --publish and --subscribe to topics, such as 'tele/#' or 'topic:alarm'");
    }
    Map<String, String> hashes;
    if (name != null && imported == null) {
      hashes = Map.of(Flags.name(name), Secrets.hashPassword(password()));
    } else if (name == null && imported != null) {
      hashes = hashesIn(imported);
    } else {
      throw CommandFailure.badInput("give either a NAME or --import");
    }
    Map<Credentials, List<Account>> changes = new LinkedHashMap<>();
    for (Credentials broker : brokers) {
      var unused = broker.keys();
      Set<String> known = Rolls.names(broker);
      changes.put(
          broker,
          hashes.entrySet().stream()
              .filter(
                  user ->
                      existing.allowsWriting(
                          known.contains(user.getKey()),
                          Rolls.describe(broker, user.getKey()),
                          console))
              .map(user -> account(user.getKey(), user.getValue(), granted))
              .toList());
    }
    for (Map.Entry<Credentials, List<Account>> change : changes.entrySet()) {
      Rolls.put(change.getKey(), change.getValue());
      int count = change.getValue().size();
      console.println(
          "set %s password%s in %s"
              .formatted(count, count == 1 ? "" : "s", change.getKey().folder()));
    }
    return Exit.OK;
  }

  private static Account account(String user, String hash, List<Grant> granted) {
    List<Grant> own = new ArrayList<>();
    for (Grant grant : granted) {
      if (grant.pattern().contains(USER) && user.matches(".*[/+#].*")) {
        throw CommandFailure.badInput(
            "'" + user + "' has /, + or #, so it cannot stand for " + USER);
      }
      own.add(new Grant(grant.action(), grant.target(), grant.pattern().replace(USER, user)));
    }
    return new Account(Account.Kind.PASSWORD, user, hash, own, false);
  }

  private String password() throws IOException {
    java.io.Console terminal = console.errIsTerminal() ? System.console() : null;
    String password;
    if (terminal == null) {
      password = new BufferedReader(new InputStreamReader(console.in(), UTF_8)).readLine();
    } else {
      char[] typed = terminal.readPassword("Password: ");
      password = typed == null ? null : new String(typed);
    }
    if (password == null || password.isEmpty()) {
      throw CommandFailure.badInput("give the password as a line on standard input");
    }
    return password;
  }

  private static Map<String, String> hashesIn(Path file) {
    Map<String, String> hashes = new LinkedHashMap<>();
    List<String> lines = TextFile.lines(file);
    for (int i = 0; i < lines.size(); i++) {
      String[] parts = lines.get(i).strip().split(":", 2);
      if (parts.length == 2 && !parts[0].startsWith("#") && Secrets.isPasswordHash(parts[1])) {
        hashes.put(Flags.name(parts[0]), parts[1]);
      } else if (!lines.get(i).isBlank() && !parts[0].startsWith("#")) {
        throw CommandFailure.badInput(
            file + ":" + (i + 1) + ": expected NAME:$6$... or NAME:$7$...");
      }
    }
    return hashes;
  }
}
