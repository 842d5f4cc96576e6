package dev.sluice.client.session;

import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Shape;
import dev.sluice.proto.wire.Subscribe;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Queries that share one cursor, across connections. */
public final class Subscriber {
  final Subscribe request;
  final CompletableFuture<Optional<Failure>> inForce = new CompletableFuture<>();
  private final Inboxes.Inbox inbox;
  Progress progress = new Progress();

  /** The first query's number on this connection; 0 while the broker does not know of it. */
  int number;

  /** Each query's shape. Empty until a broker has first accepted them. */
  List<Shape> shapes = List.of();

  List<Shape> distinctShapes = List.of();

  int waitingEvents;
  boolean cancelled;

  /** Its rows in the delivery that is being sorted. */
  @Nullable Picks picks;

  Subscriber(Subscribe request, Inboxes.Inbox inbox) {
    this.request = request;
    this.inbox = inbox;
    progress.replace(request.getCursor());
  }

  /**
   * Completes when the subscription is first in force, or is cancelled before that. If it fails
   * first, it completes with the failure, and there is no {@link Event.Ended}.
   */
  public CompletableFuture<Optional<Failure>> inForce() {
    return inForce;
  }

  /** Returns the cursor that covers exactly the rows that have been dealt with. */
  public Cursor cursor() {
    return progress.dealt(null);
  }

  /**
   * Returns the cursor once the event that is out has all been dealt with, for any thread to build
   * later. Ask for every event that has rows, or for none.
   */
  public Supplier<Cursor> cursorAfter(Event.Rows rows) {
    return progress.after(rows.standing);
  }

  /** Returns the distinct names of the queries' outputs, apart from {@code *}. */
  public List<String> selectedNames() {
    return distinctShapes.stream()
        .flatMap(shape -> shape.getOutputsList().stream())
        .filter(Shape.Output::hasColumn)
        .map(Shape.Output::getName)
        .distinct()
        .toList();
  }

  Inboxes.Inbox inbox() {
    return inbox;
  }

  /** Fixes the cursor for good, and lets go of the rows that held it back. */
  void freeze() {
    Cursor last = cursor();
    progress = new Progress();
    progress.replace(last);
  }
}
