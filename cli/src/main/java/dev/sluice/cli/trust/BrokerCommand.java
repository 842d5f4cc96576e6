package dev.sluice.cli.trust;

import dev.sluice.broker.trust.Accounts;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.proto.Address;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice trust broker}. */
@Command(
    name = "broker",
    description =
        "Make a broker's folder of credentials. With --replace, renew its certificate, and keep"
            + " its clients, and its role and hosts unless others are given.",
    footer = {"", "Examples:", "  sluice trust broker north --host 10.1.0.2 --keep"})
final class BrokerCommand implements Callable<Integer> {
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");
  private static final Pattern HOST_NAME =
      Pattern.compile("(\\*\\.)?([a-z0-9_-]{1,63}\\.){0,126}[a-z0-9_-]{1,63}");

  @Parameters(paramLabel = "NAME", description = "The broker's name.")
  private String name = "";

  @Option(
      names = "--backbone",
      description =
          "It may read other sites, carry their readings and define streams. Without this it is an"
              + " edge, which may not.")
  private boolean backbone;

  @Option(names = "--edge", description = "With --replace: make an edge of a backbone broker.")
  private boolean edge;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      split = ",",
      description =
          "A name or address by which others dial it; may be repeated. Loopback's are always included.")
  private List<String> hosts = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to put them (default: NAME.credentials).")
  private @Nullable Path out;

  @Mixin private Flags.AuthorityFolder authorityFolder = new Flags.AuthorityFolder();
  @Mixin private Flags.Lifetime lifetime = new Flags.Lifetime();
  @Mixin private Flags.Existing existing = new Flags.Existing();

  private final Console console;

  BrokerCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Path path = Flags.output(out, Flags.name(name), ".credentials");
    if (backbone && edge) {
      throw CommandFailure.badInput("give --backbone or --edge, not both");
    } else if (Authority.isAt(path)) {
      throw CommandFailure.badInput(path + " is an authority's folder, which no broker may hold");
    } else if (!existing.allowsWriting(
        Files.exists(path.resolve(Credentials.BROKER)), path, console)) {
      return Exit.OK;
    }
    try (Authority authority = new Authority(authorityFolder.path(console))) {
      if (existing.replace) {
        authority.issuedTo(name).stream().reduce((earlier, later) -> later).ifPresent(this::follow);
      }
      Claims.Role role = backbone ? Claims.Role.BACKBONE : Claims.Role.EDGE;
      List<String> all =
          Stream.concat(hosts.stream().map(this::host), LOOPBACK.stream()).distinct().toList();
      Own own = authority.issue(new Claims(role, name, List.of(), List.of()), all, lifetime.end());
      try (PrivateFolder folder = new PrivateFolder(path)) {
        folder.write(Credentials.AUTHORITY, Pem.of(authority.chain()));
        folder.write(Credentials.REVOKED, authority.revocations());
        if (Files.notExists(path.resolve(Credentials.CLIENTS))) {
          folder.write(Credentials.CLIENTS, Accounts.text(List.of()));
        }
        folder.write(Credentials.BROKER, own.pem());
      }
      console.println(
          "made %s for the %s '%s' at %s, good until %s"
              .formatted(
                  path,
                  role,
                  name,
                  String.join(", ", all),
                  Flags.day(own.certificate().getNotAfter().toInstant())));
    }
    return Exit.OK;
  }

  /** Takes what the options leave unsaid from the certificate that is being renewed. */
  private void follow(X509Certificate latest) {
    backbone |= !edge && Claims.of(latest).orElseThrow().role() == Claims.Role.BACKBONE;
    hosts = hosts.isEmpty() ? Claims.hosts(latest) : hosts;
  }

  private String host(String text) {
    String host = Address.bare(text).toLowerCase(Locale.ROOT);
    if (!IPAddress.isValid(host) && !HOST_NAME.matcher(host).matches()) {
      throw CommandFailure.badInput(
          "--host takes a name or an address, with no port; '" + text + "' is neither");
    } else if (host.startsWith("*") && !backbone) {
      throw CommandFailure.badInput(
          "an edge may not have a wildcard host, since a thief could pose as others with it");
    }
    return host;
  }
}
