package dev.sluice.client;

import dev.sluice.proto.wire.Failure;
import java.util.StringJoiner;

/** The broker refused a query, or what came with it. Asking again would not help. */
public final class QueryException extends SluiceException {
  private final Failure failure;

  QueryException(Failure failure) {
    super(place(failure) + failure.getReason());
    this.failure = failure;
  }

  private static String place(Failure failure) {
    StringJoiner place = new StringJoiner(", ", "", ": ").setEmptyValue("");
    if (failure.getQuery() > 0) {
      place.add("query " + failure.getQuery());
    }
    if (failure.getLine() > 0) {
      place.add("line " + failure.getLine()).add("column " + failure.getColumn());
    }
    return place.toString();
  }

  /** Returns which of the subscription's queries is at fault, from 1; 0 if no one query is. */
  public int query() {
    return failure.getQuery();
  }

  /** Returns the line of the fault within its query, from 1; 0 if it has no one place. */
  public int line() {
    return failure.getLine();
  }

  /** Returns the column of the fault within its line, from 1; 0 if it has no one place. */
  public int column() {
    return failure.getColumn();
  }

  /** Returns what is wrong, without the place. */
  public String reason() {
    return failure.getReason();
  }
}
