package dev.sluice.cli.trust;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.trust.Accounts;
import dev.sluice.broker.trust.Credentials;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes the tokens and passwords that a broker knows. */
final class Rolls {
  private Rolls() {}

  /** Puts accounts in, each in the place of any other of its name. */
  static void put(Credentials broker, List<Account> accounts) throws IOException {
    Set<String> names = accounts.stream().map(Account::name).collect(Collectors.toSet());
    change(
        broker,
        old ->
            Stream.concat(
                    old.stream().filter(each -> !names.contains(each.name())), accounts.stream())
                .toList());
  }

  static void revoke(Credentials broker, String name) throws IOException {
    change(
        broker,
        old -> old.stream().map(each -> each.name().equals(name) ? each.revoke() : each).toList());
  }

  /** Returns the names that it knows, revoked or not. */
  static Set<String> names(Credentials broker) throws IOException {
    return broker.accounts().stream().map(Account::name).collect(Collectors.toSet());
  }

  static String describe(Credentials broker, String name) {
    return "the client '" + name + "' of " + broker.folder();
  }

  private static void change(Credentials broker, UnaryOperator<List<Account>> change)
      throws IOException {
    try (PrivateFolder folder = new PrivateFolder(broker.folder())) {
      folder.write(Credentials.CLIENTS, Accounts.text(change.apply(broker.accounts())));
    }
  }
}
