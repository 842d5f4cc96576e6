package dev.sluice.cli.trust;

import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice trust init}. */
@Command(
    name = "init",
    description =
        "Make a network's authority, or take an existing one. Keep its folder safe, and off the"
            + " gateways: no broker needs it.",
    footer = {"", "Examples:", "  sluice trust init --keep"})
final class InitCommand implements Callable<Integer> {
  private static final int YEARS = 30;
  private static final int KEY_CERT_SIGN = 5;

  @Mixin private Flags.AuthorityFolder authority = new Flags.AuthorityFolder();

  @Option(
      names = "--certificate",
      paramLabel = "FILE",
      description = "An existing authority's certificate, then those of its issuers, as PEM.")
  private @Nullable Path certificate;

  @Option(names = "--key", paramLabel = "FILE", description = "Its RSA or EC key, as PEM.")
  private @Nullable Path key;

  @Option(names = "--keep", description = "If there is an authority, leave it, and succeed.")
  private boolean keep;

  private final Console console;

  InitCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Path path = authority.path(console);
    List<X509Certificate> chain;
    Own own;
    if (certificate != null && key != null) {
      chain = Credentials.read(certificate, InitCommand::authorityChain);
      X509Certificate first = chain.get(0);
      own = new Own(first, Credentials.read(key, text -> Pem.key(Signer.toPkcs8(text), first)));
    } else if (certificate == null && key == null) {
      own = Signer.newAuthority(OffsetDateTime.now(ZoneOffset.UTC).plusYears(YEARS).toInstant());
      chain = List.of(own.certificate());
    } else {
      throw CommandFailure.badInput("give --certificate and --key together");
    }
    try (PrivateFolder folder = new PrivateFolder(path)) {
      if (Authority.isAt(path) && keep) {
        console.tell("kept the authority in " + path);
        return Exit.OK;
      } else if (Authority.isAt(path) || Files.exists(path.resolve(Credentials.BROKER))) {
        throw CommandFailure.badInput(
            path + " is in use already; --keep leaves it, and --authority names another folder");
      }
      folder.write(Credentials.AUTHORITY, Pem.of(chain));
      folder.write(Authority.KEY, Pem.of(Pem.KEY, own.key().getEncoded()));
    }
    console.println(
        "made the authority in %s, good until %s"
            .formatted(path, Flags.day(own.certificate().getNotAfter().toInstant())));
    return Exit.OK;
  }

  private static List<X509Certificate> authorityChain(String text) {
    List<X509Certificate> chain = Pem.certificates(text);
    X509Certificate first = chain.get(0);
    boolean[] usage = first.getKeyUsage();
    Instant end = first.getNotAfter().toInstant();
    if (first.getBasicConstraints() < 0 || (usage != null && !usage[KEY_CERT_SIGN])) {
      throw new IllegalArgumentException("its first certificate is no authority's");
    } else if (end.isBefore(Instant.now())) {
      throw new IllegalArgumentException("it expired at " + end);
    }
    return chain;
  }
}
