package dev.sluice.cli.trust;

import dev.sluice.broker.trust.Revocations;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile.Own;
import dev.sluice.proto.tls.Pem;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.util.IPAddress;

/**
 * Makes X.509 certificates and revocations. New keys are on P-256, which every TLS library has.
 * Each certificate is valid from 1970, so that a device whose clock is unset can use it.
 */
public final class Signer {
  private static final int SERIAL_BITS = 127;
  private static final int MAX_COMMON_NAME_CHARS = 64;

  private final Own authority;

  /** Signs as this authority. */
  public Signer(Own authority) {
    this.authority = authority;
  }

  /** Makes a new authority. */
  public static Own newAuthority(Instant end) throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X500Name name = name("Sluice authority " + newSerial().toString(16).substring(0, 8));
    X509v3CertificateBuilder draft =
        draft(name, name, keys, end)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return new Own(sign(draft, keys.getPrivate()), keys.getPrivate());
  }

  /** Returns the first key of a PEM text in PKCS #8, whichever of OpenSSL's forms it had. */
  static String toPkcs8(String text) {
    try (PEMParser blocks = new PEMParser(new StringReader(text))) {
      for (Object block; (block = blocks.readObject()) != null; ) {
        if (block instanceof PrivateKeyInfo key) {
          return Pem.of(Pem.KEY, key.getEncoded());
        } else if (block instanceof PEMKeyPair pair) {
          return Pem.of(Pem.KEY, pair.getPrivateKeyInfo().getEncoded());
        } else if (block instanceof PEMEncryptedKeyPair
            || block instanceof PKCS8EncryptedPrivateKeyInfo) {
          throw new IllegalArgumentException(
              "its key has a passphrase; 'openssl pkey -in FILE' prints it without");
        }
      }
    } catch (IOException | IllegalStateException e) {
      throw new IllegalArgumentException("it is damaged", e);
    }
    throw new IllegalArgumentException("it holds no private key");
  }

  /** Makes a key and its certificate. Only a broker's can serve. */
  public Own issue(Claims claims, List<String> hosts, Instant end)
      throws IOException, GeneralSecurityException {
    List<GeneralName> names = new ArrayList<>();
    for (String host : hosts) {
      names.add(
          new GeneralName(
              IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host));
    }
    claims
        .uris()
        .forEach(uri -> names.add(new GeneralName(GeneralName.uniformResourceIdentifier, uri)));
    KeyPurposeId[] purposes =
        claims.role() == Claims.Role.CLIENT
            ? new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth}
            : new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
    KeyPair keys = newKeys();
    var issuer = new JcaX509CertificateHolder(authority.certificate());
    X509v3CertificateBuilder draft =
        draft(issuer.getSubject(), name(claims.name()), keys, end)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(names.toArray(GeneralName[]::new)));
    SubjectKeyIdentifier id = SubjectKeyIdentifier.fromExtensions(issuer.getExtensions());
    if (id != null) {
      draft.addExtension(
          Extension.authorityKeyIdentifier,
          false,
          new AuthorityKeyIdentifier(id.getKeyIdentifier()));
    }
    return new Own(sign(draft, authority.key()), keys.getPrivate());
  }

  /** Returns a certificate's revocation, as PEM. */
  public String revoke(X509Certificate certificate) throws IOException, GeneralSecurityException {
    Date now = Date.from(Instant.now());
    var name = new DERUTF8String(Claims.of(certificate).orElseThrow().name());
    byte[] signed =
        new JcaX509v2CRLBuilder(authority.certificate(), now)
            .addCRLEntry(certificate.getSerialNumber(), now, CRLReason.unspecified)
            .addExtension(new ASN1ObjectIdentifier(Revocations.NAME_OID), false, name)
            .build(signer(authority.key()))
            .getEncoded();
    return Pem.of(Revocations.LABEL, signed);
  }

  private static X509v3CertificateBuilder draft(
      X500Name issuer, X500Name subject, KeyPair keys, Instant end)
      throws IOException, GeneralSecurityException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            newSerial(),
            Date.from(Instant.EPOCH),
            Date.from(end),
            subject,
            keys.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey key)
      throws GeneralSecurityException {
    return new JcaX509CertificateConverter().getCertificate(draft.build(signer(key)));
  }

  private static ContentSigner signer(PrivateKey key) throws GeneralSecurityException {
    try {
      return new JcaContentSignerBuilder(Pem.signatureFor(key)).build(key);
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static X500Name name(String text) {
    String common = text.substring(0, Math.min(text.length(), MAX_COMMON_NAME_CHARS));
    return new X500NameBuilder().addRDN(BCStyle.CN, new DERUTF8String(common)).build();
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  private static BigInteger newSerial() {
    return new BigInteger(SERIAL_BITS, new SecureRandom()).setBit(SERIAL_BITS - 1);
  }
}
