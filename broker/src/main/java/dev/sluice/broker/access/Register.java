package dev.sluice.broker.access;

import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A broker's accounts, and the check of a secret against them. Any thread may use it. */
final class Register {
  private record Accounts(
      Map<String, Account> tokensByHash,
      Map<String, Account> passwordsByName,
      Set<Credential> credentials) {}

  private final Guesses guesses;
  private volatile Accounts accounts = new Accounts(Map.of(), Map.of(), Set.of());

  Register(InstantSource clock) {
    guesses = new Guesses(clock);
  }

  /**
   * Replaces all accounts. Of two tokens with one hash, or passwords of one name, the last counts.
   */
  void set(List<Account> all) {
    Accounts next = new Accounts(new HashMap<>(), new HashMap<>(), new HashSet<>());
    for (Account account : all) {
      if (account.kind() == Account.Kind.TOKEN) {
        next.tokensByHash.put(account.hash(), account);
      } else {
        next.passwordsByName.put(account.name(), account);
      }
    }
    next.tokensByHash.values().forEach(token -> next.credentials.add(token.credential()));
    next.passwordsByName.values().forEach(device -> next.credentials.add(device.credential()));
    accounts = next;
  }

  boolean holds(Credential credential) {
    return accounts.credentials.contains(credential);
  }

  /** Lets in a client that has shown no certificate, at the broker of this name. */
  Principal admit(Proof proof, String broker) throws Denied {
    Account account = accountOf(proof, broker);
    String revocation =
        "the %s of '%s' has been revoked or replaced; ask for a new one"
            .formatted(Grant.word(account.kind()), account.name());
    if (account.revoked()) {
      throw new Denied(revocation);
    }
    Credential credential = account.credential();
    return new Principal(
        account.name(),
        account.grants(),
        account.kind() == Account.Kind.PASSWORD,
        credential,
        () -> holds(credential) ? Optional.empty() : Optional.of(revocation));
  }

  private Account accountOf(Proof proof, String broker) throws Denied {
    Accounts known = accounts;
    boolean secure = proof.entrance == Entrance.SECURE;
    if (proof.secret.length == 0) {
      throw new Denied(
          secure
              ? "this broker asks for a token or a certificate; 'sluice trust token' makes one"
              : "this port asks for a user name and a password; 'sluice trust password' sets one");
    }
    Account token = secure ? known.tokensByHash.get(Secrets.hashToken(proof.secret)) : null;
    Account device = proof.user == null ? null : known.passwordsByName.get(proof.user);
    if (token != null) {
      return token;
    } else if (device != null && guesses.isRight(proof, device)) {
      return device;
    } else if (!secure && Secrets.looksLikeToken(proof.secret)) {
      throw new Denied("a token is taken only over TLS; replace it, since it came in the clear");
    }
    throw new Denied(
        proof.user == null || Secrets.looksLikeToken(proof.secret)
            ? "'%s' knows no such token; 'sluice trust token' makes one for each broker named"
                .formatted(broker)
            : "wrong user name or password");
  }
}
