package dev.sluice.client;

import dev.sluice.proto.CursorToken;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription stands in every origin. It is immutable, and good at any broker of the
 * network: store its {@linkplain #toString token}, and resume with {@link SubscribeOptions#cursor}.
 */
public final class Cursor {
  private final dev.sluice.proto.wire.Cursor state;

  Cursor(dev.sluice.proto.wire.Cursor state) {
    this.state = state;
  }

  /**
   * Reads a token. White space around it is ignored.
   *
   * @throws IllegalArgumentException if it is no token, is damaged or cut short, or is of a version
   *     that this build does not read
   */
  public static Cursor parse(String token) {
    return new Cursor(CursorToken.parse(token));
  }

  dev.sluice.proto.wire.Cursor state() {
    return state;
  }

  /** Returns the token: one line of ASCII that is safe in a URL, with a version and a checksum. */
  @Override
  public String toString() {
    return CursorToken.of(state);
  }

  /** Cursors are equal if their tokens are. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cursor cursor && state.equals(cursor.state);
  }

  @Override
  public int hashCode() {
    return state.hashCode();
  }
}
