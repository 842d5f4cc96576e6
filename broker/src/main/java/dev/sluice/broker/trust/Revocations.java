package dev.sluice.broker.trust;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Revocation;
import dev.sluice.proto.tls.Pem;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Revocations as they are written: each is an X.509 revocation list of one entry. So they need no
 * order, two sets of them merge by union, and a link carries only those that are new.
 */
public final class Revocations {
  /** The label of one in a PEM file. */
  public static final String LABEL = "X509 CRL";

  /** The extension that holds the holder's name, as a UTF8String. A UUID needs no registering. */
  public static final String NAME_OID = "2.25.152690137449508461829904173052718361427";

  private static final int MAX_BYTES = 8192;

  private Revocations() {}

  /** Returns those of a PEM text, unverified. */
  public static List<ByteString> parse(String text) {
    return Pem.blocks(text, LABEL).stream().map(ByteString::copyFrom).toList();
  }

  /** Reads one, if this authority has signed it. */
  public static Optional<Revocation> verify(ByteString signed, X509Certificate authority) {
    if (signed.size() > MAX_BYTES) {
      return Optional.empty();
    }
    try {
      var list = (X509CRL) CertificateFactory.getInstance("X.509").generateCRL(signed.newInput());
      list.verify(authority.getPublicKey());
      Set<? extends X509CRLEntry> entries = list.getRevokedCertificates();
      byte[] name = list.getExtensionValue(NAME_OID);
      if (entries == null || entries.size() != 1 || name == null) {
        return Optional.empty();
      }
      // Encoded afresh, so that whoever carried it cannot have padded it.
      ByteString exact = ByteString.copyFrom(list.getEncoded());
      return Optional.of(
          new Revocation(entries.iterator().next().getSerialNumber(), text(name), exact));
    } catch (GeneralSecurityException | RuntimeException notOne) {
      return Optional.empty();
    }
  }

  /** Returns the UTF8String within an extension's OCTET STRING. */
  private static String text(byte[] der) {
    int start = afterHeader(der, afterHeader(der, 0));
    return new String(der, start, der.length - start, StandardCharsets.UTF_8);
  }

  private static int afterHeader(byte[] der, int at) {
    byte length = der[at + 1];
    return at + 2 + (length < 0 ? length & 0x7F : 0);
  }
}
