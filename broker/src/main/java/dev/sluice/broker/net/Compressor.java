package dev.sluice.broker.net;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/**
 * The sending end of a link's zstd stream. Each frame ends a block, so it can be read at once for
 * three bytes of header, and later frames still refer back to it. Holds native memory until closed.
 */
final class Compressor implements AutoCloseable {
  /** Both ends remember the last 256 KiB, and a receiver refuses a stream that wants more. */
  static final int WINDOW_LOG = 18;

  private static final int LEVEL = 6;
  private static final int TABLE_LOG = 15;

  private final ZstdCompressCtx stream =
      new ZstdCompressCtx()
          .setLevel(LEVEL)
          .setWindowLog(WINDOW_LOG)
          .setHashLog(TABLE_LOG)
          .setChainLog(TABLE_LOG);

  void compress(ByteBuffer frame, ByteBuf into) {
    boolean flushed = false;
    while (!flushed) {
      into.ensureWritable((int) Zstd.compressBound(frame.remaining()));
      ByteBuffer room = into.nioBuffer(into.writerIndex(), into.writableBytes());
      flushed = stream.compressByteBufferStream(room, frame, EndDirective.FLUSH);
      into.writerIndex(into.capacity() - room.remaining());
    }
  }

  @Override
  public void close() {
    stream.close();
  }
}
