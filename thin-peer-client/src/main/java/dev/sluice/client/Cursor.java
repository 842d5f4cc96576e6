package dev.sluice.client;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.proto.Protocol;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription stands in every origin. It is immutable, and good at any broker of the
 * network: store its {@linkplain #toString token}, and resume with {@link SubscribeOptions#cursor}.
 */
public final class Cursor {
  private static final String PREFIX = "sluice";
  private static final Pattern TOKEN =
      Pattern.compile(PREFIX + "(\\d{1,9})\\.(.*)", Pattern.DOTALL);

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
    Matcher parts = TOKEN.matcher(token.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "not a cursor: one starts with '" + PREFIX + Protocol.CURSOR_VERSION + ".'");
    }
    int version = Integer.parseInt(parts.group(1));
    if (version != Protocol.CURSOR_VERSION) {
      throw new IllegalArgumentException(
          "the cursor has version %d, and this build reads version %d"
              .formatted(version, Protocol.CURSOR_VERSION));
    }
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(parts.group(2));
      int length = bytes.length - Integer.BYTES;
      if (length <= 0 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
        throw new IllegalArgumentException("the checksum does not match");
      }
      return new Cursor(dev.sluice.proto.wire.Cursor.parseFrom(ByteBuffer.wrap(bytes, 0, length)));
    } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
      throw new IllegalArgumentException("the cursor is damaged or cut short", e);
    }
  }

  dev.sluice.proto.wire.Cursor state() {
    return state;
  }

  /** Returns the token: one line of ASCII that is safe in a URL, with a version and a checksum. */
  @Override
  public String toString() {
    byte[] body = state.toByteArray();
    ByteBuffer bytes = ByteBuffer.allocate(body.length + Integer.BYTES);
    bytes.put(body).putInt(checksum(body, body.length));
    String text = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    return PREFIX + Protocol.CURSOR_VERSION + "." + text;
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

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
