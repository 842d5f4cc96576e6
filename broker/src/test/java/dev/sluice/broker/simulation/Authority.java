package dev.sluice.broker.simulation;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Revocation;
import dev.sluice.readings.Values;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A network's authority, with a register in place of signatures. */
final class Authority {
  static final Instant START = Values.instant(Life.START_NANOS);

  /** When its own certificate ends, and those that it issues from now on. */
  Instant ends = START.plus(Duration.ofDays(36_500));

  private final Map<ByteString, Revocation> signed = new HashMap<>();
  private long lastSerial;

  Identity.Broker issue(String name, boolean backbone) {
    return new Identity.Broker(name, backbone, BigInteger.valueOf(++lastSerial), ends);
  }

  Revocation revoke(Identity certificate) {
    ByteString bytes = ByteString.copyFromUtf8("revoked " + certificate.serial());
    return signed.computeIfAbsent(
        bytes, key -> new Revocation(certificate.serial(), certificate.name(), bytes));
  }

  Optional<Revocation> verify(ByteString bytes) {
    return Optional.ofNullable(signed.get(bytes));
  }
}
