package dev.sluice.broker.net;

import com.google.protobuf.WireFormat;
import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.wire.Frame;
import java.nio.ByteBuffer;

/**
 * Watches the first frame each way. The dialler's says whether the connection is a link. The other
 * end's is screened byte by byte, so that a stranger is known by its third byte or so, and nobody
 * makes the broker allocate much before saying Hello. Used on the socket's thread.
 */
final class Handshake {
  static final int MAX_FIRST_FRAME_BYTES = 4096;

  private final boolean dialled;
  private final Runnable onLink;
  private volatile boolean link;

  // A frame opens with its length, its message's length, and the message's first tag.
  private final int[] opening = new int[3];
  private int openingIndex;
  private int shift;

  Handshake(boolean dialled, Runnable onLink) {
    this.dialled = dialled;
    this.onLink = onLink;
  }

  /** Returns whether the dialler has named a broker. Any thread may ask. */
  boolean isLink() {
    return link;
  }

  void sentFirst(Frame frame) {
    if (dialled) {
      learnFrom(frame);
    }
  }

  /** Looks at bytes of the other end's first frame, each once, and leaves them in the buffer. */
  void screen(ByteBuffer bytes) {
    for (int at = bytes.position(); at < bytes.limit() && openingIndex < opening.length; at++) {
      int next = bytes.get(at);
      opening[openingIndex] |= (next & 0x7F) << shift;
      shift += 7;
      if (next >= 0) {
        require(isPlausible(openingIndex++));
        shift = 0;
      }
      require(shift <= 7);
    }
  }

  void receivedFirst(Frame frame) {
    require(frame.hasHello() || frame.hasRefused());
    if (!dialled) {
      learnFrom(frame);
    }
  }

  private boolean isPlausible(int index) {
    int value = opening[index];
    return switch (index) {
      case 0 -> value > 2 && value <= MAX_FIRST_FRAME_BYTES;
      // The message fills the frame, which leaves no room for a batch.
      case 1 -> value + shift / 7 == opening[0];
      default ->
          WireFormat.getTagFieldNumber(value) == Frame.HELLO_FIELD_NUMBER
              || WireFormat.getTagFieldNumber(value) == Frame.REFUSED_FIELD_NUMBER;
    };
  }

  private void learnFrom(Frame diallersFirst) {
    if (diallersFirst.getHello().getBroker() != 0) {
      link = true;
      onLink.run();
    }
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new BadBytesException("the other end does not speak Sluice's protocol");
    }
  }
}
