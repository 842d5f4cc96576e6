package dev.sluice.cli.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice trust token}. */
@Command(
    name = "token",
    description =
        "Make a client's token, and a login that holds it. The brokers keep only its hash, and"
            + " need no restart. It takes no authority.",
    footer = {
      "",
      "Examples:",
      "  sluice trust token ana --credentials hq.credentials --subscribe weather --keep"
    })
final class TokenCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The client's name.")
  private String name = "";

  @Mixin private Flags.BrokerFolders folders = new Flags.BrokerFolders();
  @Mixin private Flags.Grants grants = new Flags.Grants();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Where to put the login (default: NAME.login).")
  private @Nullable Path out;

  @Option(names = "--print", description = "Print the token and nothing else, for HTTP or MQTT.")
  private boolean print;

  @Mixin private Flags.Existing existing = new Flags.Existing();

  private final Console console;

  TokenCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    List<Credentials> brokers = folders.atLeastOne(console);
    List<Grant> granted = grants.list();
    Path file = Flags.output(out, Flags.name(name), ".login");
    LoginFile login = newLogin(brokers);
    List<Credentials> toTell = new ArrayList<>();
    for (Credentials broker : brokers) {
      boolean known = Rolls.names(broker).contains(name);
      if (existing.allowsWriting(known, Rolls.describe(broker, name), console)) {
        toTell.add(broker);
      }
    }
    if (!existing.allowsWriting(Files.exists(file), file, console)) {
      // A run that was cut short may have left brokers that do not know it yet.
      login = Credentials.read(file, LoginFile::parse);
    } else if (toTell.size() == brokers.size()) {
      PrivateFolder.writeAlone(file, login.text());
      if (!print) {
        console.println(
            "made %s for '%s' at %s".formatted(file, name, Claims.describe(login.brokers())));
      }
    } else if (toTell.isEmpty() && !print) {
      return Exit.OK;
    } else {
      throw CommandFailure.badInput(
          "the token of '%s' was in %s, which is gone; --replace makes a new one"
              .formatted(name, file));
    }
    for (Credentials broker : toTell) {
      if (login.token().isEmpty() || !login.brokers().contains(broker.keys().identity().name())) {
        throw CommandFailure.badInput(
            "%s holds no token for %s; --replace makes a new one".formatted(file, broker.folder()));
      }
      String hash = Secrets.hashToken(login.token().getBytes(UTF_8));
      Rolls.put(broker, List.of(new Account(Account.Kind.TOKEN, name, hash, granted, false)));
    }
    if (print) {
      console.println(login.token());
    }
    return Exit.OK;
  }

  private static LoginFile newLogin(List<Credentials> brokers) throws IOException {
    List<X509Certificate> authority = brokers.get(0).keys().authority();
    Set<String> names = new LinkedHashSet<>();
    for (Credentials broker : brokers) {
      Credentials.Keys keys = broker.keys();
      if (!keys.authority().get(0).equals(authority.get(0))) {
        throw CommandFailure.badInput(
            broker.folder() + " is from another authority than " + brokers.get(0).folder());
      }
      names.add(keys.identity().name());
    }
    return new LoginFile(authority, List.copyOf(names), Secrets.newToken(), null);
  }
}
