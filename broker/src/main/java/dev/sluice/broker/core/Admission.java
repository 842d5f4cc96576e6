package dev.sluice.broker.core;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.access.Denied;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Principal;
import dev.sluice.broker.access.Proof;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.link.Connection;
import dev.sluice.proto.wire.Hello;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds one connection to its credentials: at its Hello, and for as long as it lasts. A connection
 * that is not admitted has been told why, and closed.
 */
final class Admission {
  private static final Logger LOGGER = LoggerFactory.getLogger(Admission.class);

  private final Context context;
  private final Gate gate;
  private final Connection connection;
  private final Transport transport;
  private @Nullable Principal principal;
  private Gate.@Nullable Watch watch;

  Admission(Context context, Connection connection) {
    this.context = context;
    this.gate = context.gate();
    this.connection = connection;
    this.transport = connection.transport();
  }

  /** Takes a front door's word for who the client is. */
  void vouchFor(Principal admitted) {
    principal = admitted;
  }

  /** Returns the client, once it has been admitted. */
  Principal principal() {
    return requireNonNull(principal);
  }

  boolean admitClient(Hello hello) {
    try {
      if (principal == null) {
        principal = gate.admit(Proof.token(transport.identity().orElse(null), hello.getToken()));
      }
    } catch (Denied denied) {
      LOGGER.warn("Refused {}: {}", transport.address(), denied.getMessage());
      connection.deny(denied.getMessage());
      return false;
    }
    watch = gate.watch(principal, this::putOut);
    return true;
  }

  boolean admitLink(Hello hello) {
    gate.refresh();
    Optional<Identity> shown = transport.identity();
    Optional<String> fault = shown.isPresent() ? faultOf(shown.get(), hello) : faultOfNone();
    if (fault.isPresent()) {
      String message = "Refused a link with %s: %s".formatted(transport.address(), fault.get());
      context.report(
          new Event(Event.Kind.LINK_REFUSED, shown.map(Identity::name).orElse("?"), message));
      connection.deny(fault.get());
      return false;
    }
    shown.ifPresent(identity -> watch = gate.watch(identity, this::putOut));
    return true;
  }

  void close() {
    if (watch != null) {
      watch.close();
    }
  }

  private Optional<String> faultOf(Identity identity, Hello hello) {
    if (!(identity instanceof Identity.Broker)) {
      return Optional.of(
          "a client's certificate makes no link; 'sluice trust broker' makes one that does");
    } else if (!identity.name().equals(hello.getName())) {
      return Optional.of(
          "the certificate of '%s' is good for no other name".formatted(identity.name()));
    }
    return gate.fault(identity);
  }

  // Only the parts of one process may link without a certificate, and a client is no such part.
  private Optional<String> faultOfNone() {
    return !gate.isGuarded() || (transport.isInProcess() && principal == null)
        ? Optional.empty()
        : Optional.of("a link needs a broker's certificate; 'sluice trust broker' makes one");
  }

  private void putOut(String reason) {
    context.loop().execute(() -> connection.deny(reason));
  }
}
