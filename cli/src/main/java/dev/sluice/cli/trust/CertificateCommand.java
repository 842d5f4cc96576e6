package dev.sluice.cli.trust;

import dev.sluice.broker.access.Grant;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile;
import dev.sluice.proto.tls.LoginFile.Own;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice trust certificate}. */
@Command(
    name = "certificate",
    description =
        "Make a client's certificate, and a login that holds it. It carries its grants, so no"
            + " broker need be told.",
    footer = {
      "",
      "Examples:",
      "  sluice trust certificate pump --at north --publish 'tele/pump/#' --keep"
    })
final class CertificateCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The client's name.")
  private String name = "";

  @Option(
      names = "--at",
      paramLabel = "BROKER",
      description = "A broker where it is good; may be repeated (default: every backbone broker).")
  private List<String> brokers = new ArrayList<>();

  @Mixin private Flags.Grants grants = new Flags.Grants();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Where to put the login (default: NAME.login).")
  private @Nullable Path out;

  @Mixin private Flags.AuthorityFolder authorityFolder = new Flags.AuthorityFolder();
  @Mixin private Flags.Lifetime lifetime = new Flags.Lifetime();
  @Mixin private Flags.Existing existing = new Flags.Existing();

  private final Console console;

  CertificateCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    List<String> granted = grants.list().stream().map(Grant::toString).toList();
    List<String> at = brokers.stream().map(Flags::name).toList();
    Claims claims = new Claims(Claims.Role.CLIENT, Flags.name(name), granted, at);
    Path file = Flags.output(out, name, ".login");
    if (existing.allowsWriting(Files.exists(file), file, console)) {
      try (Authority authority = new Authority(authorityFolder.path(console))) {
        Own own = authority.issue(claims, List.of(), lifetime.end());
        PrivateFolder.writeAlone(file, new LoginFile(authority.chain(), at, "", own).text());
        console.println(
            "made %s for '%s' at %s, good until %s"
                .formatted(
                    file,
                    name,
                    Claims.describe(at),
                    Flags.day(own.certificate().getNotAfter().toInstant())));
      }
    }
    return Exit.OK;
  }
}
