package dev.sluice.formats.input;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads text that starts as plain ASCII, and so has not yet shown its encoding. It puts off asking
 * {@link Encoding#of} until the first other byte, however late that comes.
 */
final class LateEncoding extends Reader {
  private static final int SAMPLE_BYTES = 1 << 14;
  private static final int READ_BYTES = 1 << 16;
  private static final int MAX_CHARACTER_BYTES = 4;

  private final InputStream in;
  private final Consumer<Charset> chosen;
  private final byte[] bytes = new byte[READ_BYTES];
  private final CharsetDecoder ascii = StandardCharsets.US_ASCII.newDecoder();
  private @Nullable Reader rest;

  LateEncoding(InputStream in, Consumer<Charset> chosen) {
    this.in = in;
    this.chosen = chosen;
  }

  /** Returns whether all the text so far is ASCII. */
  boolean isAscii() {
    return rest == null;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (rest != null) {
      return rest.read(into, offset, length);
    }
    int count = in.read(bytes, 0, Math.min(length, READ_BYTES));
    if (count < 0) {
      return count;
    }
    ByteBuffer source = ByteBuffer.wrap(bytes, 0, count);
    if (!ascii.decode(source, CharBuffer.wrap(into, offset, length), false).isError()) {
      return count;
    }
    int plain = source.position();
    PushbackInputStream unread = new PushbackInputStream(in, READ_BYTES);
    unread.unread(bytes, plain, count - plain);
    Charset charset = Encoding.of(sample(unread));
    chosen.accept(charset);
    rest = Encoding.reader(unread, charset);
    return plain > 0 ? plain : rest.read(into, offset, length);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Peeks at what is at hand, waiting only if that may end inside its first character. */
  private byte[] sample(PushbackInputStream from) throws IOException {
    int size = 0;
    do {
      int wanted = Math.max(1, Math.min(from.available(), SAMPLE_BYTES - size));
      int count = from.read(bytes, size, wanted);
      if (count < 0) {
        break;
      }
      size += count;
    } while (size < MAX_CHARACTER_BYTES && bytes[size - 1] < 0);
    from.unread(bytes, 0, size);
    return Arrays.copyOf(bytes, size);
  }
}
