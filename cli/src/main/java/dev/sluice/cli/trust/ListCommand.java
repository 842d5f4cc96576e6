package dev.sluice.cli.trust;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Grant;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.Table;
import dev.sluice.proto.tls.Claims;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sluice trust list}. */
@Command(
    name = "list",
    description =
        "List the authority's certificates, and the tokens and passwords of the brokers named.",
    footer = {"", "Examples:", "  sluice trust list --credentials hq.credentials"})
final class ListCommand implements Callable<Integer> {
  @Mixin private Flags.BrokerFolders folders = new Flags.BrokerFolders();
  @Mixin private Flags.AuthorityFolder authorityFolder = new Flags.AuthorityFolder();

  private final Console console;
  private final Table table = new Table("name", "kind", "until", "at", "grants");

  ListCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    List<Credentials> brokers = folders.all(console);
    Path path = authorityFolder.path(console);
    if (Authority.isAt(path) || authorityFolder.isGiven() || brokers.isEmpty()) {
      try (Authority authority = new Authority(path)) {
        Set<BigInteger> revoked = authority.revokedSerials();
        authority.issued().forEach(each -> add(each, revoked.contains(each.getSerialNumber())));
      }
    }
    for (Credentials broker : brokers) {
      String at = broker.keys().identity().name();
      for (Account account : broker.accounts()) {
        table.add(
            account.name(),
            account.kind().name().toLowerCase(Locale.ROOT),
            account.revoked() ? "revoked" : "-",
            at,
            account.grants().stream().map(Grant::toString).collect(Collectors.joining(" ")));
      }
    }
    console.println(table.toString());
    return Exit.OK;
  }

  private void add(X509Certificate certificate, boolean revoked) {
    Claims claims = Claims.of(certificate).orElseThrow();
    boolean client = claims.role() == Claims.Role.CLIENT;
    List<String> at = client ? claims.brokers() : Claims.hosts(certificate);
    table.add(
        claims.name(),
        client ? "certificate" : claims.role(),
        revoked ? "revoked" : Flags.day(certificate.getNotAfter().toInstant()),
        at.isEmpty() ? "the backbone" : String.join(" ", at),
        String.join(" ", claims.grants()));
  }
}
