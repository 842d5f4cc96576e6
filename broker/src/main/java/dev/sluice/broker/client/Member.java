package dev.sluice.broker.client;

import dev.sluice.broker.routing.Origin;
import java.util.Set;

/** What a subscription consists of: its filters on one stream, or one query with an operator. */
interface Member {
  /** Returns the streams that it reads. */
  Set<String> streams();

  /** Fixes where it starts. */
  void open();

  /** Hears at once of each new origin of a stream, each new epoch, and with none of each loss. */
  default void onOrigin(Origin origin) {}

  /** A one-time query's end has come. */
  void onDeadline();

  /** Gets as far as it can, and asks for what it lacks to get further. */
  void review();

  boolean isInForce();

  /** Returns whether a one-time query has had all that it can get. */
  boolean isFinished();

  /** Names the brokers that a one-time query has had to do without. */
  void reportUnanswered();

  /** Returns how many readings it is known to be behind. */
  long lag();

  void close();

  /** Returns whether it has had all that the origins at this broker hold. */
  default boolean isLevel() {
    return lag() == 0;
  }
}
