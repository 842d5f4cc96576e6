package dev.sluice.proto;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * Lists of strings: their lengths, then all their characters as one run. One run is one call to the
 * JDK's vectorised UTF-8 coder, and gives a compressor text that no lengths interrupt.
 */
final class Texts {
  private static final int PLAIN = 0;
  private static final int TEMPLATED = 1;

  private Texts() {}

  static void write(Output out, String[] texts) {
    Templates templates = out.effort == Effort.SMALL ? Templates.of(texts) : null;
    if (texts.length > 1) {
      out.writeByte(templates == null ? PLAIN : TEMPLATED);
    }
    if (templates == null) {
      writePlain(out, texts);
    } else {
      templates.write(out);
    }
  }

  static String[] read(Input in, int count) {
    int form = count > 1 ? in.readCount(TEMPLATED) : PLAIN;
    return form == PLAIN ? readPlain(in, count) : Templates.read(in, count);
  }

  static void writePlain(Output out, String[] texts) {
    out.budget.payForObjects(texts.length);
    if (texts.length <= 1) {
      for (String text : texts) {
        writeOne(out, text);
      }
      return;
    }
    long[] lengths = new long[texts.length];
    long chars = 0;
    for (int i = 0; i < texts.length; i++) {
      lengths[i] = texts[i].length();
      chars += lengths[i];
    }
    out.budget.payForBytes(chars);
    writeRun(out, String.join("", texts));
    Integers.write(out, lengths, texts.length);
  }

  static String[] readPlain(Input in, int count) {
    in.budget.payForObjects(count);
    String[] texts = new String[count];
    if (count == 0) {
      return texts;
    }
    String run = readOne(in);
    long[] lengths =
        count == 1 ? new long[] {run.length()} : Integers.readBelow(in, count, run.length() + 1);
    int start = 0;
    for (int i = 0; i < count; i++) {
      int end = start + (int) lengths[i];
      in.require(end <= run.length(), "texts are longer than their characters");
      texts[i] = run.substring(start, end);
      start = end;
    }
    in.require(start == run.length(), "texts are shorter than their characters");
    return texts;
  }

  static void writeOne(Output out, String text) {
    out.budget.payForBytes(text.length());
    writeRun(out, text);
  }

  static String readOne(Input in) {
    long header = in.readVarint();
    int start = in.take(header >>> 1);
    int length = (int) (header >>> 1);
    String text =
        (header & 1) == 0
            ? new String(in.array(), start, length, UTF_8)
            : ByteBuffer.wrap(in.array(), start, length).asCharBuffer().toString();
    in.budget.payForBytes(text.length());
    return text;
  }

  /** Writes UTF-8, unless the text has half a surrogate pair, which only UTF-16 can hold. */
  private static void writeRun(Output out, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    boolean intact = new String(bytes, UTF_8).equals(text);
    if (!intact) {
      bytes = new byte[Character.BYTES * text.length()];
      ByteBuffer.wrap(bytes).asCharBuffer().put(text);
    }
    out.writeVarint(2L * bytes.length + (intact ? 0 : 1));
    out.writeBytes(bytes);
  }
}
