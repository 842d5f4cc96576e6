package dev.sluice.formats.input;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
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
    System.arraycopy(bytes, plain, bytes, 0, count - plain);
    int size = fillSample(count - plain);
    Charset charset = Encoding.of(Arrays.copyOf(bytes, Math.min(size, SAMPLE_BYTES)));
    chosen.accept(charset);
    // A PushbackInputStream would wait for more from a pipe before it gave these bytes back.
    InputStream taken = new ByteArrayInputStream(bytes, 0, size);
    rest = Encoding.reader(new SequenceInputStream(taken, in), charset);
    return plain > 0 ? plain : rest.read(into, offset, length);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /**
   * Adds what is at hand to the first bytes, and returns their new number. It waits only if they
   * may end inside their first character.
   */
  private int fillSample(int taken) throws IOException {
    int size = taken;
    while (size < SAMPLE_BYTES
        && (in.available() > 0 || (size < MAX_CHARACTER_BYTES && bytes[size - 1] < 0))) {
      int count = in.read(bytes, size, SAMPLE_BYTES - size);
      if (count < 0) {
        break;
      }
      size += count;
    }
    return size;
  }
}
