package dev.sluice.broker.trust;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Secrets;
import dev.sluice.broker.topic.Percent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The file of a broker's tokens and passwords. After its version, each line is {@code [revoked]
 * KIND NAME HASH GRANT…}, where {@code %20} is a space and {@code %25} a per cent sign.
 */
public final class Accounts {
  private static final String HEADING = "sluice-clients: 1";
  private static final String REVOKED = "revoked ";

  private Accounts() {}

  /** Reads the file, or throws {@link IllegalArgumentException} naming the line. */
  public static List<Account> parse(String text) {
    List<String> lines = text.lines().map(String::strip).toList();
    if (lines.isEmpty() || !lines.get(0).equals(HEADING)) {
      throw new IllegalArgumentException("its first line is not '" + HEADING + "'");
    }
    List<Account> accounts = new ArrayList<>();
    for (int i = 1; i < lines.size(); i++) {
      try {
        if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
          accounts.add(account(lines.get(i)));
        }
      } catch (IllegalArgumentException e) {
        // The cause is left out, since a secret may have been pasted there by mistake.
        throw new IllegalArgumentException("line " + (i + 1) + " is not KIND NAME HASH GRANT...");
      }
    }
    return accounts;
  }

  /** Writes the file. */
  public static String text(List<Account> accounts) {
    return accounts.stream()
        .map(Accounts::line)
        .collect(Collectors.joining("", HEADING + "\n", ""));
  }

  private static Account account(String line) {
    boolean revoked = line.startsWith(REVOKED);
    List<String> words =
        Stream.of(line.substring(revoked ? REVOKED.length() : 0).split(" +"))
            .map(Percent::decode)
            .toList();
    Account.Kind kind = Account.Kind.valueOf(words.get(0).toUpperCase(Locale.ROOT));
    if (words.size() < 3
        || !(kind == Account.Kind.TOKEN
            ? words.get(2).matches("[0-9a-f]{64}")
            : Secrets.isPasswordHash(words.get(2)))) {
      throw new IllegalArgumentException();
    }
    List<Grant> grants = words.stream().skip(3).map(Grant::parse).toList();
    return new Account(kind, words.get(1), words.get(2), grants, revoked);
  }

  private static String line(Account account) {
    String kind = account.kind().name().toLowerCase(Locale.ROOT);
    return Stream.concat(
            Stream.of(kind, account.name(), account.hash()),
            account.grants().stream().map(Grant::toString))
        .map(word -> word.replace("%", "%25").replace(" ", "%20"))
        .collect(Collectors.joining(" ", account.revoked() ? REVOKED : "", "\n"));
  }
}
