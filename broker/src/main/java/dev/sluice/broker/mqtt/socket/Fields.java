package dev.sluice.broker.mqtt.socket;

import static dev.sluice.broker.mqtt.packet.Violation.malformed;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.mqtt.packet.Text;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;

/** Reads the numbers, strings and binary fields that packets are made of. */
final class Fields {
  private Fields() {}

  /** Reads a variable byte integer in its shortest form, or returns -1 if the buffer ends first. */
  static int readNumber(ByteBuf in) {
    int start = in.readerIndex();
    int number = readPaddedNumber(in);
    int last = in.readerIndex() - 1;
    if (number >= 0 && last > start && in.getByte(last) == 0) {
      throw malformed("a variable byte integer is longer than it needs to be");
    }
    return number;
  }

  /** Reads a variable byte integer in any form, or returns -1 if the buffer ends first. */
  static int readPaddedNumber(ByteBuf in) {
    int number = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      if (!in.isReadable()) {
        return -1;
      }
      int digit = in.readByte();
      number |= (digit & 0x7F) << shift;
      if (digit >= 0) {
        return number;
      }
    }
    throw malformed("a variable byte integer has more than four bytes");
  }

  static int readWholeNumber(ByteBuf in) {
    int number = readNumber(in);
    if (number < 0) {
      throw malformed("the packet ends in the middle of a number");
    }
    return number;
  }

  static ByteBuf field(ByteBuf in) {
    return in.readSlice(in.readUnsignedShort());
  }

  static ByteBuf checkText(ByteBuf in) {
    int length = in.readUnsignedShort();
    int start = in.readerIndex();
    in.skipBytes(length);
    if (in.forEachByte(start, length, b -> b >= ' ' && b <= '~') < 0) {
      return in;
    } else if (!ByteBufUtil.isText(in, start, length, UTF_8)) {
      throw malformed("a string is not in UTF-8");
    } else if (!Text.isFit(in.toString(start, length, UTF_8))) {
      throw malformed(Text.FAULT);
    }
    return in;
  }

  static ByteBuf skipField(ByteBuf in) {
    return in.skipBytes(in.readUnsignedShort());
  }
}
