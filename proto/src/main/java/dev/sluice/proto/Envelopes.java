package dev.sluice.proto;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import dev.sluice.proto.wire.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * The Protocol Buffers message at the head of a frame. Two bytes of one can become an object, so
 * the fields of a long one are counted against the budget before it is parsed.
 */
final class Envelopes {
  private static final int MAX_UNCOUNTED_BYTES = 64 << 10;

  private Envelopes() {}

  static void write(Output out, Frame envelope) {
    int length = envelope.getSerializedSize();
    out.writeVarint(length);
    int start = out.reserve(length);
    try {
      envelope.writeTo(CodedOutputStream.newInstance(out.array(), start, length));
      pay(out.budget, out.array(), start, length);
    } catch (IOException e) {
      throw new UncheckedIOException("a message is not as long as it says", e);
    }
  }

  static Frame read(Input in) {
    int length = in.readCount(in.remaining());
    int start = in.take(length);
    try {
      pay(in.budget, in.array(), start, length);
      return Frame.parser().parseFrom(in.array(), start, length);
    } catch (IOException e) {
      throw new BadBytesException("a frame holds no message", e);
    }
  }

  private static void pay(Budget budget, byte[] bytes, int start, int length) throws IOException {
    if (length > MAX_UNCOUNTED_BYTES) {
      pay(budget, CodedInputStream.newInstance(bytes, start, length), Frame.getDescriptor());
    }
  }

  /** Recurses no deeper than the messages are declared, and none of them contains itself. */
  private static void pay(Budget budget, CodedInputStream fields, Descriptor type)
      throws IOException {
    for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
      budget.payForObjects(1);
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      int wireType = WireFormat.getTagWireType(tag);
      if (wireType == WireFormat.WIRETYPE_START_GROUP) {
        throw new IOException("it has a group, which no message declares");
      } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
          && field != null
          && field.getType() == FieldDescriptor.Type.MESSAGE) {
        int outer = fields.pushLimit(fields.readRawVarint32());
        pay(budget, fields, field.getMessageType());
        fields.popLimit(outer);
      } else {
        fields.skipField(tag);
      }
    }
  }
}
