package dev.sluice.broker.access;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.time.Instant;

/**
 * Names what let a client in, so that {@link Gate#holds} can judge it after a restart. It holds no
 * secret, and may be kept in a data folder.
 */
public sealed interface Credential {
  /** A certificate, which holds until it is revoked or expires. */
  record OfCertificate(BigInteger serial, Instant notAfter) implements Credential {}

  /** A token or a password, which holds while an account has this digest. */
  record OfAccount(ByteString digest) implements Credential {}
}
