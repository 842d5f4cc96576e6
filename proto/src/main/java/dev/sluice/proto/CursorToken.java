package dev.sluice.proto;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.proto.wire.Cursor;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/** A cursor as one line of ASCII that is safe in a URL, with a version and a checksum. */
public final class CursorToken {
  private static final String PREFIX = "sluice";
  private static final Pattern TOKEN =
      Pattern.compile(PREFIX + "(\\d{1,9})\\.(.*)", Pattern.DOTALL);

  private CursorToken() {}

  /** Returns a cursor's token. */
  public static String of(Cursor cursor) {
    byte[] body = cursor.toByteArray();
    ByteBuffer bytes = ByteBuffer.allocate(body.length + Integer.BYTES);
    bytes.put(body).putInt(checksum(body, body.length));
    String text = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    return PREFIX + Protocol.CURSOR_VERSION + "." + text;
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
      return Cursor.parseFrom(ByteBuffer.wrap(bytes, 0, length));
    } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
      throw new IllegalArgumentException("the cursor is damaged or cut short", e);
    }
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
