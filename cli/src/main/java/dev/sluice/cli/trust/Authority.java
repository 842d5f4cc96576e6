package dev.sluice.cli.trust;

import dev.sluice.broker.access.Revocation;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Revocations;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** An authority's folder: its certificate and key, and all that it has issued and revoked. */
final class Authority implements AutoCloseable {
  static final String KEY = "authority.key";
  private static final String ISSUED = "issued.pem";

  private final Path path;
  private final List<X509Certificate> chain;
  private final Signer signer;
  private final PrivateFolder folder;

  /** Opens and locks it. */
  Authority(Path path) throws IOException {
    if (!isAt(path)) {
      throw CommandFailure.badInput(
          "there is no authority in %s; 'sluice trust init' makes one, and --authority names its folder"
              .formatted(path));
    }
    this.path = path;
    chain = Credentials.read(path.resolve(Credentials.AUTHORITY), Pem::certificates);
    X509Certificate own = chain.get(0);
    signer =
        new Signer(new Own(own, Credentials.read(path.resolve(KEY), text -> Pem.key(text, own))));
    folder = new PrivateFolder(path);
  }

  /** The key is written last, so it marks a folder that is complete. */
  static boolean isAt(Path path) {
    return Files.exists(path.resolve(KEY));
  }

  /** Returns its certificate, then those of its issuers. */
  List<X509Certificate> chain() {
    return chain;
  }

  /** Makes and records a certificate, which ends no later than the authority's own. */
  Own issue(Claims claims, List<String> hosts, Instant end)
      throws IOException, GeneralSecurityException {
    Instant latest = chain.get(0).getNotAfter().toInstant();
    boolean client = claims.role() == Claims.Role.CLIENT;
    if (latest.isBefore(Instant.now())) {
      throw CommandFailure.badInput("the authority in " + path + " expired at " + latest);
    } else if (issuedTo(claims.name()).stream().anyMatch(old -> isClient(old) != client)) {
      throw CommandFailure.badInput(
          "'%s' is a %s's name already".formatted(claims.name(), client ? "broker" : "client"));
    }
    Own made = signer.issue(claims, hosts, end.isAfter(latest) ? latest : end);
    folder.write(ISSUED, textOf(ISSUED) + Pem.of(List.of(made.certificate())));
    return made;
  }

  List<X509Certificate> issued() throws IOException {
    Path file = path.resolve(ISSUED);
    return Files.exists(file) ? Credentials.read(file, Pem::certificates) : List.of();
  }

  List<X509Certificate> issuedTo(String name) throws IOException {
    return issued().stream()
        .filter(each -> Claims.of(each).filter(claims -> claims.name().equals(name)).isPresent())
        .toList();
  }

  /** Revokes those of these certificates that are not revoked yet. */
  void revoke(List<X509Certificate> certificates) throws IOException, GeneralSecurityException {
    Set<BigInteger> revoked = revokedSerials();
    StringBuilder text = new StringBuilder(revocations());
    for (X509Certificate certificate : certificates) {
      if (!revoked.contains(certificate.getSerialNumber())) {
        text.append(signer.revoke(certificate));
      }
    }
    folder.write(Credentials.REVOKED, text.toString());
  }

  Set<BigInteger> revokedSerials() throws IOException {
    return Revocations.parse(revocations()).stream()
        .flatMap(signed -> Revocations.verify(signed, chain.get(0)).stream())
        .map(Revocation::serial)
        .collect(Collectors.toSet());
  }

  /** Returns all its revocations, as PEM. */
  String revocations() throws IOException {
    return textOf(Credentials.REVOKED);
  }

  /** Fails unless a broker's credentials are from this authority. */
  void requireIssuerOf(Credentials broker) throws IOException {
    if (!broker.keys().authority().get(0).getPublicKey().equals(chain.get(0).getPublicKey())) {
      throw CommandFailure.badInput(broker.folder() + " is from another authority than " + path);
    }
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }

  private static boolean isClient(X509Certificate certificate) {
    return Claims.of(certificate).orElseThrow().role() == Claims.Role.CLIENT;
  }

  private String textOf(String name) throws IOException {
    Path file = path.resolve(name);
    return Files.exists(file) ? Credentials.read(file, text -> text) : "";
  }
}
