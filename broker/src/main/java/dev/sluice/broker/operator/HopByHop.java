package dev.sluice.broker.operator;

import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Plan;

/**
 * A kind of operator whose queries, like filters, travel toward an origin only until they meet one
 * that serves them. Its plans are completed by asking each broker on the route.
 */
public interface HopByHop extends Operators {
  /** Says what a query would do to what this broker gets of an origin, changing nothing. */
  Plan.Hop.Builder preview(Origin origin, Query query);
}
