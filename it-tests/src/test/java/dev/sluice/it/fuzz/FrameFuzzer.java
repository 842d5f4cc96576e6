package dev.sluice.it.fuzz;

import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Publish;
import dev.sluice.readings.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Any bytes on a connection are refused, or are messages that a link would carry unchanged. */
public final class FrameFuzzer {
  private FrameFuzzer() {}

  static List<byte[]> seeds() throws IOException {
    Frame.Builder publish = Frame.newBuilder().setPublish(Publish.newBuilder().setStream("s"));
    List<byte[]> seeds = new ArrayList<>();
    for (Effort effort : Effort.values()) {
      for (Batch batch : Decoded.samples()) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        FrameWriter writer = new FrameWriter(effort);
        // The second frame leans on what the first has said.
        writer.write(Message.of(publish, batch), bytes);
        writer.write(Message.of(publish, batch), bytes);
        seeds.add(bytes.toByteArray());
      }
    }
    return seeds;
  }

  /** Jazzer's entry. */
  public static void fuzzerTestOneInput(byte[] bytes) {
    FrameWriter onward = new FrameWriter(Effort.SMALL);
    FrameReader farEnd = new FrameReader();
    for (Message message : readUntilRefused(ByteBuffer.wrap(bytes))) {
      Message again = farEnd.read(onward.encode(message));
      for (int i = 0; i < message.batches().size(); i++) {
        Decoded.requireSame(message.batches().get(i), again.batches().get(i));
      }
    }
  }

  private static List<Message> readUntilRefused(ByteBuffer bytes) {
    FrameReader reader = new FrameReader();
    List<Message> messages = new ArrayList<>();
    try {
      for (Message next = reader.read(bytes); next != null; next = reader.read(bytes)) {
        if (next.batches().stream().allMatch(Decoded::isSmall)) {
          messages.add(next);
        }
      }
      return messages;
    } catch (BadBytesException refused) {
      return messages;
    }
  }
}
