package dev.sluice.cli.trust;

import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Revocations;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice trust revoke}. */
@Command(
    name = "revoke",
    description =
        "Revoke a broker or a client, and end its connections. A token or a password is revoked at"
            + " the brokers named. For certificates it takes the authority, and one broker tells"
            + " the others.",
    footer = {"", "Examples:", "  sluice trust revoke ana --credentials hq.credentials"})
final class RevokeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "Whose credentials; all that were made so far.")
  private String name = "";

  @Mixin private Flags.BrokerFolders folders = new Flags.BrokerFolders();
  @Mixin private Flags.AuthorityFolder authorityFolder = new Flags.AuthorityFolder();

  private final Console console;

  RevokeCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    List<Credentials> brokers = folders.all(console);
    Path path = authorityFolder.path(console);
    boolean found = false;
    for (Credentials broker : brokers) {
      String at = broker.keys().identity().name();
      if (Rolls.names(broker).contains(name)) {
        Rolls.revoke(broker, name);
        console.println("revoked the client '%s' at '%s'".formatted(name, at));
        found = true;
      }
    }
    if (Authority.isAt(path) || authorityFolder.isGiven()) {
      found |= revokeCertificates(path, brokers);
    }
    if (!found) {
      throw CommandFailure.badInput(
          ("found no credentials of '%s'; --credentials names a broker that knows its token, and"
                  + " --authority the folder that made its certificate")
              .formatted(name));
    }
    return Exit.OK;
  }

  private boolean revokeCertificates(Path path, List<Credentials> brokers)
      throws IOException, GeneralSecurityException {
    try (Authority authority = new Authority(path)) {
      List<X509Certificate> certificates = authority.issuedTo(name);
      if (certificates.isEmpty()) {
        return false;
      }
      for (Credentials broker : brokers) {
        authority.requireIssuerOf(broker);
      }
      authority.revoke(certificates);
      for (Credentials broker : brokers) {
        add(authority.revocations(), broker);
      }
    }
    console.println(
        brokers.isEmpty()
            ? "revoked every certificate of '%s', but no broker knows yet: copy %s into the credentials of a backbone broker"
                .formatted(name, path.resolve(Credentials.REVOKED))
            : "revoked every certificate of '%s'; the brokers will tell each other"
                .formatted(name));
    return true;
  }

  // Added to those there, which may have come from another copy of the authority.
  private static void add(String revocations, Credentials broker) throws IOException {
    try (PrivateFolder folder = new PrivateFolder(broker.folder())) {
      folder.write(
          Credentials.REVOKED,
          Stream.concat(broker.revocations().stream(), Revocations.parse(revocations).stream())
              .distinct()
              .map(signed -> Pem.of(Revocations.LABEL, signed.toByteArray()))
              .collect(Collectors.joining()));
    }
  }
}
