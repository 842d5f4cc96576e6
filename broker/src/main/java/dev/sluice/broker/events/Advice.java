package dev.sluice.broker.events;

import dev.sluice.broker.edge.Event;
import java.util.Optional;

/** What an operator can do about each kind of warning, as the log says after its message. */
final class Advice {
  private Advice() {}

  /** Returns nothing for an event that asks for nothing, or whose message names its own cure. */
  static Optional<String> on(Event event) {
    return Optional.ofNullable(
        switch (event.kind()) {
          case LINK_DOWN ->
              "Readings wait at their origins; if it stays down, check that broker and the network";
          case LINK_REFUSED -> "If that broker is yours, mend its settings and restart it";
          case RANGE_LOST ->
              "To keep more, raise --disk-budget or set when_full = 'refuse'; after damage, check the disk";
          case DISK_WARNING ->
              event.subject().equals("budget")
                  ? "At 100% the oldest readings go: raise --disk-budget, or give streams a retention"
                  : "Make room on the disk, or mend it; publishing then resumes by itself";
          case BUDGET_WARNING -> "To go on sooner, raise the budget in --peer and restart";
          case KAFKA_WARNING ->
              "Nothing is acknowledged until it is back; check Kafka and the network";
          case SOURCE_DOWN -> "It is dialled again and again; QoS 0 messages are missed meanwhile";
          case SOURCE_REFUSED -> "Mend --mqtt-source, or what that broker allows";
          case CLOCK_WARNING -> "Set this machine's clock";
          case DEFINITION_IGNORED -> "Upgrade this broker";
          case CERTIFICATE_REVOKED ->
              "If its holder is to return, make it a new one with sluice trust";
          case EDGE_OVERSTEPPED ->
              "If that gateway may be stolen, revoke it with sluice trust revoke";
          case EDGE_UNRESPONSIVE ->
              "Check that site; if it is not to be trusted, revoke it with sluice trust revoke";
          default -> null;
        });
  }
}
