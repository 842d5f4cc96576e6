package dev.sluice.broker.core;

import dev.sluice.broker.access.Principal;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;

/**
 * Cuts reports down to what a client may see. Unless it is an administrator, that is no stream
 * beyond its grants, and nothing of others' queries, which a cover would give away.
 */
final class Redaction {
  private Redaction() {}

  /**
   * Copies what may be seen, so that a part which is added to the report stays hidden until it is
   * named here. Its origins, flows and subscribers must be only those that the client may see.
   */
  static Status of(Status whole, Principal asker) {
    if (asker.isAdmin()) {
      return whole;
    }
    Status.Builder seen =
        Status.newBuilder()
            .setName(whole.getName())
            .addAllBrokers(whole.getBrokersList())
            .addAllMissing(whole.getMissingList())
            .addAllRevoked(whole.getRevokedList())
            .addAllOrigins(whole.getOriginsList())
            .addAllSubscribers(whole.getSubscribersList())
            .putAllCounters(whole.getCountersMap());
    whole.getLinksList().forEach(link -> seen.addLinks(link.toBuilder().clearAddress()));
    whole
        .getFlowsList()
        .forEach(
            flow ->
                seen.addFlows(flow.toBuilder().clearCover().clearFields().clearSubscriberIds()));
    return seen.build();
  }

  /** Takes the plan of a query that the client may ask, and returns it without others' covers. */
  static Plan.Builder of(Plan.Builder plan, Principal asker) {
    if (!asker.isAdmin()) {
      plan.getOriginsBuilderList().stream()
          .flatMap(origin -> origin.getHopsBuilderList().stream())
          .forEach(hop -> hop.clearCover().clearAdded().clearAddedFields());
    }
    return plan;
  }
}
