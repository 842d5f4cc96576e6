package dev.sluice.formats.input;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

/** Unpacks gzip, which it knows by its first bytes. */
public final class Gzip {
  private static final byte[] MAGIC = {0x1f, (byte) 0x8b};
  private static final int BUFFER_BYTES = 1 << 16;

  private Gzip() {}

  /** Returns whether bytes start as gzip does. */
  public static boolean isPacked(byte[] bytes) {
    return bytes.length >= MAGIC.length
        && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  /** Returns the stream, unpacked if it is gzip. Blocks until two bytes have come. */
  public static InputStream unpack(InputStream raw) throws IOException {
    PushbackInputStream in =
        new PushbackInputStream(raw, MAGIC.length) {
          // Without this, Java 17 ends a pipe of several gzip members at the first pause.
          @Override
          public int available() {
            return 1;
          }
        };
    byte[] start = in.readNBytes(MAGIC.length);
    in.unread(start);
    return isPacked(start) ? new GZIPInputStream(in, BUFFER_BYTES) : in;
  }
}
