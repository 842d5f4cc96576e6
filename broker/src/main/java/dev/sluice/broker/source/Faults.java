package dev.sluice.broker.source;

import dev.sluice.broker.net.Network;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.ssl.NotSslRecordException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what is wrong with an upstream, in words that an operator can act on. */
final class Faults {
  private Faults() {}

  static String describe(@Nullable Throwable failure) {
    Throwable cause =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .reduce((outer, inner) -> inner)
            .orElseThrow();
    if (cause instanceof CertPathBuilderException || cause instanceof CertPathValidatorException) {
      return "its certificate is from an unknown authority; name that one's PEM file with ca=FILE";
    } else if (cause instanceof CertificateException) {
      return "its certificate is refused: " + cause.getMessage();
    } else if (cause instanceof NotSslRecordException) {
      return "it does not speak TLS; check the scheme and the port";
    }
    return Network.describe(cause);
  }

  static String refusal(MqttConnectReturnCode code) {
    return switch (code) {
      case CONNECTION_REFUSED_BAD_USER_NAME_OR_PASSWORD,
          CONNECTION_REFUSED_BAD_USERNAME_OR_PASSWORD,
          CONNECTION_REFUSED_NOT_AUTHORIZED,
          CONNECTION_REFUSED_NOT_AUTHORIZED_5 ->
          "it refused the login; check the user and the password";
      default ->
          "it refused the connection: "
              + words(code.name().replaceAll("CONNECTION_REFUSED_|_5", ""));
    };
  }

  /** Returns whether a refusal is one that a server of an older version would give. */
  static boolean isOfVersion(MqttConnectReturnCode code, MqttVersion offered) {
    return code == MqttConnectReturnCode.CONNECTION_REFUSED_UNSUPPORTED_PROTOCOL_VERSION
        || (offered == MqttVersion.MQTT_5 && code.byteValue() > 0);
  }

  static String goodbye(MqttMessage disconnect) {
    byte code =
        disconnect.variableHeader() instanceof MqttReasonCodeAndPropertiesVariableHeader header
            ? header.reasonCode()
            : 0;
    return "it ended the connection: " + words(MqttReasonCodes.Disconnect.valueOf(code).name());
  }

  private static String words(String constant) {
    return constant.toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
