package dev.sluice.client;

import static java.util.Objects.requireNonNull;

import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Values;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription starts and ends, and who hears about it. Immutable: each method returns a
 * changed copy. Listeners run on the callback thread, and one that throws ends the subscription.
 */
public final class SubscribeOptions {
  private static final SubscribeOptions DEFAULTS =
      new SubscribeOptions(
          Subscribe.getDefaultInstance(),
          notice -> Threads.LOG.log(Level.WARNING, notice.text()),
          null,
          failure -> Threads.LOG.log(Level.ERROR, "a subscription has failed", failure));

  final Subscribe request;
  final Consumer<Notice> onNotice;
  final @Nullable Consumer<Cursor> onCursor;
  final Consumer<SluiceException> onError;

  private SubscribeOptions(
      Subscribe request,
      Consumer<Notice> onNotice,
      @Nullable Consumer<Cursor> onCursor,
      Consumer<SluiceException> onError) {
    this.request = request;
    this.onNotice = onNotice;
    this.onCursor = onCursor;
    this.onError = onError;
  }

  /** Returns the options of a subscription that starts now and has no end. */
  public static SubscribeOptions defaults() {
    return DEFAULTS;
  }

  /** Starts with the oldest readings that are stored. */
  public SubscribeOptions fromStart() {
    return with(request.toBuilder().setFrom(Bound.newBuilder().setKind(Bound.Kind.START)));
  }

  /** Starts with the stored readings, and leaves out all whose {@code @time} lies before this. */
  public SubscribeOptions from(Instant time) {
    return with(request.toBuilder().setFrom(at(time)));
  }

  /** Makes it a one-time query, which holds every reading acknowledged before it began. */
  public SubscribeOptions toNow() {
    return with(request.toBuilder().setTo(Bound.newBuilder().setKind(Bound.Kind.NOW)));
  }

  /** Makes it a one-time query that ends at this {@code @time}. */
  public SubscribeOptions to(Instant time) {
    return with(request.toBuilder().setTo(at(time)));
  }

  /**
   * Resumes from a cursor, also under an edited filter or field list. The start that is set here
   * then applies only to streams that the cursor does not name.
   */
  public SubscribeOptions cursor(Cursor cursor) {
    return with(request.toBuilder().setCursor(cursor.state()));
  }

  /**
   * Sets who hears the broker's notices. By default that is the {@link System.Logger} named {@code
   * dev.sluice.client}.
   */
  public SubscribeOptions onNotice(Consumer<Notice> listener) {
    return new SubscribeOptions(request, requireNonNull(listener), onCursor, onError);
  }

  /**
   * Sets who is given the cursor, to save it: before the first reading, then about ten times a
   * second while it moves, as it does even if no reading matches, and at the end of a one-time
   * query.
   */
  public SubscribeOptions onCursor(Consumer<Cursor> listener) {
    return new SubscribeOptions(request, onNotice, requireNonNull(listener), onError);
  }

  /**
   * Sets who hears that a callback threw, the broker ended the subscription or the peer gave up. By
   * default that is logged. Either way {@link Subscription#await} throws the same exception.
   */
  public SubscribeOptions onError(Consumer<SluiceException> listener) {
    return new SubscribeOptions(request, onNotice, onCursor, requireNonNull(listener));
  }

  SubscribeOptions withOwnWindow() {
    return with(request.toBuilder().setOwnWindow(true));
  }

  private SubscribeOptions with(Subscribe.Builder changed) {
    return new SubscribeOptions(changed.build(), onNotice, onCursor, onError);
  }

  private static Bound.Builder at(Instant time) {
    return Bound.newBuilder().setKind(Bound.Kind.TIME).setTimeNanos(Values.epochNanos(time));
  }
}
