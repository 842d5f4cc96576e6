package dev.sluice.broker.net;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.sluice.proto.BadBytesException;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.Message;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a link's zstd stream. It follows the block headers of RFC 8878 and feeds
 * zstd a block at a time, which bounds the output and tells what each frame took on the wire. Holds
 * native memory until closed.
 */
final class Decompressor implements AutoCloseable {
  /** The magic number and two descriptors: a stream with no stated length and no dictionary. */
  private static final int STREAM_HEADER_BYTES = 6;

  private static final int BLOCK_HEADER_BYTES = 3;
  private static final int RUN_BLOCK = 1;
  private static final int MAX_BLOCK_BYTES = 128 << 10;

  private final ZstdDecompressCtx stream =
      new ZstdDecompressCtx().setLongMax(Compressor.WINDOW_LOG);
  private final ByteBuffer plain = ByteBuffer.allocate(MAX_BLOCK_BYTES + 1).flip();
  private int bodyBytesLeft = STREAM_HEADER_BYTES;
  private int header;
  private int headerBytes;

  /** Returns the next message in the blocks taken so far, or null if they are used up. */
  @Nullable Message next(FrameReader frames) {
    return frames.read(plain);
  }

  /** Takes bytes up to the end of a block, at most. {@link #next} must have returned null. */
  void takeBlock(ByteBuffer bytes) {
    int start = bytes.position();
    while (bodyBytesLeft == 0 && bytes.hasRemaining()) {
      takeHeaderByte(bytes.get() & 0xFF);
    }
    int body = Math.min(bodyBytesLeft, bytes.remaining());
    bodyBytesLeft -= body;
    bytes.position(bytes.position() + body);
    ByteBuffer block = bytes.slice(start, bytes.position() - start);
    try {
      boolean ended = stream.decompressByteBufferStream(plain.clear(), block);
      if (ended || !plain.hasRemaining()) {
        throw new BadBytesException("a link's bytes are not one endless zstd stream");
      }
    } catch (ZstdException e) {
      throw new BadBytesException("a link's bytes cannot be decompressed", e);
    }
    plain.flip();
  }

  @Override
  public void close() {
    stream.close();
  }

  private void takeHeaderByte(int next) {
    header |= next << (Byte.SIZE * headerBytes++);
    if (headerBytes == BLOCK_HEADER_BYTES) {
      // From the lowest bit: last block, two bits of type, the size.
      bodyBytesLeft = ((header >>> 1) & 3) == RUN_BLOCK ? 1 : header >>> 3;
      header = 0;
      headerBytes = 0;
    }
  }
}
