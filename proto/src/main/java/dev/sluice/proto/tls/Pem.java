package dev.sluice.proto.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reads and writes the blocks of a PEM file. Text between blocks is passed over. Bad text is an
 * {@link IllegalArgumentException}, whose message never quotes it.
 */
public final class Pem {
  /** The label of a certificate. */
  public static final String CERTIFICATE = "CERTIFICATE";

  /** The label of a key in PKCS #8. */
  public static final String KEY = "PRIVATE KEY";

  private static final int LINE_CHARS = 64;

  private Pem() {}

  /** Returns the contents of each block with a label. */
  public static List<byte[]> blocks(String text, String label) {
    return Pattern.compile("-----BEGIN %1$s-----([^-]*)-----END %1$s-----".formatted(label))
        .matcher(text)
        .results()
        .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
        .toList();
  }

  /** Returns the certificates, of which there must be at least one. */
  public static List<X509Certificate> certificates(String text) {
    List<X509Certificate> all = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (byte[] block : blocks(text, CERTIFICATE)) {
        all.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block)));
      }
    } catch (CertificateException e) {
      throw new IllegalArgumentException("a certificate in it is damaged", e);
    }
    if (all.isEmpty()) {
      throw new IllegalArgumentException("it holds no certificate");
    }
    return List.copyOf(all);
  }

  /** Returns the key that belongs to a certificate. */
  public static PrivateKey key(String text, X509Certificate certificate) {
    byte[] block =
        blocks(text, KEY).stream()
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("it holds no private key"));
    try {
      PrivateKey key =
          KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(block));
      Signature proof = Signature.getInstance(signatureFor(key));
      proof.initSign(key);
      byte[] signed = proof.sign();
      proof.initVerify(certificate.getPublicKey());
      if (proof.verify(signed)) {
        return key;
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("its key is damaged, or is not its certificate's", e);
    }
    throw new IllegalArgumentException("its key is not its certificate's");
  }

  /** Returns the name of the algorithm with which a key signs. */
  public static String signatureFor(PrivateKey key) {
    return switch (key.getAlgorithm()) {
      case "EC" -> "SHA256withECDSA";
      case "RSA" -> "SHA256withRSA";
      default -> throw new IllegalArgumentException("its key is neither RSA nor EC");
    };
  }

  /** Writes one block. */
  public static String of(String label, byte[] contents) {
    Base64.Encoder base64 = Base64.getMimeEncoder(LINE_CHARS, "\n".getBytes(US_ASCII));
    return "-----BEGIN "
        + label
        + "-----\n"
        + base64.encodeToString(contents)
        + "\n-----END "
        + label
        + "-----\n";
  }

  /** Writes a block for each certificate. */
  public static String of(List<X509Certificate> certificates) {
    StringBuilder text = new StringBuilder();
    try {
      for (X509Certificate certificate : certificates) {
        text.append(of(CERTIFICATE, certificate.getEncoded()));
      }
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
    return text.toString();
  }
}
