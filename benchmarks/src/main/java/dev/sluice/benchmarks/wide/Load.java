package dev.sluice.benchmarks.wide;

import dev.sluice.readings.Reading;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What one publisher sends, made beforehand in the form that each interface takes.
 *
 * @param stream ends the name of its stream
 * @param messages each reading as JSON, with a line feed
 * @param file all of them as CSV or JSON Lines
 */
record Load(String stream, List<Reading> readings, List<ByteBuffer> messages, ByteBuffer file) {
  static Load of(String stream, List<Reading> readings) throws IOException {
    byte[] text = Json.lines(readings);
    List<ByteBuffer> messages = new ArrayList<>();
    for (int start = 0, end = 0; end < text.length; ) {
      if (text[end++] == '\n') {
        messages.add(ByteBuffer.wrap(text, start, end - start));
        start = end;
      }
    }
    return new Load(stream, readings, messages, ByteBuffer.wrap(text));
  }

  /** Returns the digest of what {@code SELECT *} gives over some loads. */
  static Digest digestOf(List<Load> loads) {
    Digest digest = new Digest();
    for (Load load : loads) {
      for (ByteBuffer line : load.messages) {
        digest.add(
            line.array(), line.arrayOffset() + line.position(), line.arrayOffset() + line.limit());
      }
    }
    return digest;
  }

  /** Returns some of the readings, for another stream. */
  Load part(String otherStream, int from, int to) {
    ByteBuffer first = messages.get(from);
    ByteBuffer lines = first.duplicate().limit(messages.get(to - 1).limit());
    return new Load(otherStream, readings.subList(from, to), messages.subList(from, to), lines);
  }

  /** Returns the same readings, as this file has them. */
  Load from(byte[] otherFile) {
    return new Load(stream, readings, messages, ByteBuffer.wrap(otherFile));
  }
}
