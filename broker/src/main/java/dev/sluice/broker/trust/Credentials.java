package dev.sluice.broker.trust;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Identity;
import dev.sluice.proto.tls.AuthorityTrust;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Function;

/** A broker's folder of credentials. Each method reads afresh what it needs. */
public record Credentials(Path folder) {
  /** The authority's certificate, then those of its issuers. */
  public static final String AUTHORITY = "authority.pem";

  /** The broker's certificate and key, in one file so that they change together. */
  public static final String BROKER = "broker.pem";

  /** See {@link Accounts}. */
  public static final String CLIENTS = "clients";

  /** See {@link Revocations}. */
  public static final String REVOKED = "revoked.pem";

  /** What a broker needs for TLS, found to fit together. */
  public record Keys(List<X509Certificate> authority, Own own, Identity.Broker identity) {}

  /** Returns the authority's chain, and the broker's certificate and key. */
  public Keys keys() throws BadCredentials {
    if (!Files.isDirectory(folder)) {
      throw new BadCredentials(folder + " is no folder of credentials; " + BadCredentials.CURE);
    }
    Own own = read(folder.resolve(BROKER), Own::parse);
    List<X509Certificate> authority = read(folder.resolve(AUTHORITY), Pem::certificates);
    try {
      new AuthorityTrust(authority.get(0))
          .checkServerTrusted(new X509Certificate[] {own.certificate()}, "UNKNOWN");
    } catch (CertificateException e) {
      throw new BadCredentials(folder.resolve(BROKER) + ": " + e.getMessage());
    }
    return new Keys(authority, own, (Identity.Broker) Identities.of(own.certificate()));
  }

  /** Returns the tokens and passwords; none if there is no such file. */
  public List<Account> accounts() throws BadCredentials {
    Path file = folder.resolve(CLIENTS);
    return Files.notExists(file) ? List.of() : read(file, Accounts::parse);
  }

  /** Returns the revocations, unverified; none if there is no such file. */
  public List<ByteString> revocations() throws BadCredentials {
    Path file = folder.resolve(REVOKED);
    return Files.notExists(file) ? List.of() : read(file, Revocations::parse);
  }

  /** Reads a file with a parser that throws {@link IllegalArgumentException} for bad text. */
  public static <T> T read(Path file, Function<String, T> parser) throws BadCredentials {
    String cannot = "cannot use " + file + ": ";
    try {
      return parser.apply(Files.readString(file));
    } catch (NoSuchFileException e) {
      throw new BadCredentials(cannot + "no such file");
    } catch (AccessDeniedException e) {
      throw new BadCredentials(cannot + "only its owner may read it, so give it to this user");
    } catch (CharacterCodingException e) {
      throw new BadCredentials(cannot + "it is not text");
    } catch (IOException | IllegalArgumentException e) {
      throw new BadCredentials(cannot + e.getMessage());
    }
  }
}
