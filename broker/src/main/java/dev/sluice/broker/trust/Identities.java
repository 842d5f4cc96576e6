package dev.sluice.broker.trust;

import dev.sluice.broker.access.Grant;
import dev.sluice.broker.access.Identity;
import dev.sluice.proto.tls.Claims;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;

/** Turns certificates into what the core knows of them. */
public final class Identities {
  private Identities() {}

  /** Returns what a certificate says. It must have been found trustworthy, and so have claims. */
  public static Identity of(X509Certificate certificate) {
    Claims claims = Claims.of(certificate).orElseThrow();
    Instant end = certificate.getNotAfter().toInstant();
    if (claims.role() != Claims.Role.CLIENT) {
      boolean backbone = claims.role() == Claims.Role.BACKBONE;
      return new Identity.Broker(claims.name(), backbone, certificate.getSerialNumber(), end);
    }
    List<Grant> grants = claims.grants().stream().map(Grant::parse).toList();
    return new Identity.Client(
        claims.name(), grants, claims.brokers(), certificate.getSerialNumber(), end);
  }
}
