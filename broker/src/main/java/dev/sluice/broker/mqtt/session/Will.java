package dev.sluice.broker.mqtt.session;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Credential;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.proto.wire.MqttState;
import java.math.BigInteger;
import java.time.Instant;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A session's will. Its message's lifetime starts only when it is published.
 *
 * @param credential what let its client in, if that had to show anything
 */
record Will(
    Message content, long expirySeconds, long delaySeconds, @Nullable Credential credential) {
  /** Returns the will in a client's CONNECT, if that has one. */
  static @Nullable Will of(Packet.Connect connect, Principal client) {
    if (connect.will() == null) {
      return null;
    }
    Packet.Publish packet = connect.will().message();
    return new Will(
        Message.of(packet, packet.topic()),
        packet.expirySeconds(),
        connect.will().delaySeconds(),
        client.credential().orElse(null));
  }

  static Will of(MqttState.Session.Will saved) {
    Credential credential =
        switch (saved.getCredentialCase()) {
          case CERTIFICATE ->
              new Credential.OfCertificate(
                  new BigInteger(saved.getCertificate().getSerial().toByteArray()),
                  Instant.ofEpochSecond(saved.getCertificate().getNotAfterSeconds()));
          case ACCOUNT_DIGEST -> new Credential.OfAccount(saved.getAccountDigest());
          case CREDENTIAL_NOT_SET -> null;
        };
    return new Will(
        Message.of(saved.getContent()),
        saved.getExpirySeconds(),
        saved.getDelaySeconds(),
        credential);
  }

  static long weigh(@Nullable Will will) {
    return will == null ? 0 : will.content.weight();
  }

  long delayNanos() {
    return SECONDS.toNanos(delaySeconds);
  }

  /** A client that has lost its credential speaks no more, not even through its will. */
  boolean isAllowedBy(Gate gate) {
    return credential == null || gate.holds(credential);
  }

  Message message(LongSupplier wallNanos) {
    return content.lasting(expirySeconds, wallNanos);
  }

  MqttState.Session.Will saved() {
    MqttState.Session.Will.Builder saved =
        MqttState.Session.Will.newBuilder()
            .setContent(content.saved())
            .setExpirySeconds(expirySeconds)
            .setDelaySeconds(delaySeconds);
    if (credential instanceof Credential.OfCertificate certificate) {
      saved
          .getCertificateBuilder()
          .setSerial(ByteString.copyFrom(certificate.serial().toByteArray()))
          .setNotAfterSeconds(certificate.notAfter().getEpochSecond());
    } else if (credential instanceof Credential.OfAccount account) {
      saved.setAccountDigest(account.digest());
    }
    return saved.build();
  }
}
