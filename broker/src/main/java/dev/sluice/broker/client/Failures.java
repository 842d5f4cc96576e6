package dev.sluice.broker.client;

import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.Failure;

/** Says why a request was not served. */
public final class Failures {
  private Failures() {}

  /** Blames a place in a query. */
  public static Failure.Builder of(QueryException fault) {
    return badRequest(fault.reason()).setLine(fault.line()).setColumn(fault.column());
  }

  /** Blames what was asked. */
  public static Failure.Builder badRequest(String reason) {
    return Failure.newBuilder().setBadRequest(true).setReason(reason);
  }
}
