package dev.sluice.broker.access;

import java.math.BigInteger;
import java.time.Instant;
import java.util.List;

/**
 * What a certificate says, once the authority's signature on it has been checked. Whether it still
 * holds is for {@link Gate#fault} to say.
 */
public sealed interface Identity {
  /** Returns the holder's name. */
  String name();

  /** Returns the number by which the certificate is revoked. */
  BigInteger serial();

  /** Returns when the certificate expires. */
  Instant notAfter();

  /** A broker, which is an edge unless it is of the backbone. It can never be a client. */
  record Broker(String name, boolean backbone, BigInteger serial, Instant notAfter)
      implements Identity {}

  /**
   * A client, which can never be a broker.
   *
   * @param brokers the names of the brokers that let it in; if none, every backbone broker does
   */
  record Client(
      String name, List<Grant> grants, List<String> brokers, BigInteger serial, Instant notAfter)
      implements Identity {}
}
