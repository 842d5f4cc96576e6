package dev.sluice.broker.mqtt.socket;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.packet.Version;
import dev.sluice.broker.mqtt.packet.Violation;
import dev.sluice.broker.net.UnfinishedFrames;
import dev.sluice.proto.BadBytesException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a client's bytes into packets, passes each through the {@link Screen} and Netty's decoder,
 * and hands them over together, a read at a time. Netty is given only whole packets, so it never
 * parses one twice, and one that is too large is refused by its header.
 */
final class Inbound extends ByteToMessageDecoder {
  private static final int DUPLICATE_FLAG = 0x08;

  /** Takes the packets. */
  interface Sink {
    /** Returns whether to go on decoding. If not, it calls {@link Inbound#resume} later. */
    boolean wantsMore();

    /** Takes a list that is its own from now on. */
    void onPackets(List<Packet.FromClient> packets);
  }

  private final Screen screen = new Screen();
  private final Sink sink;
  private final Encoder encoder;
  private final UnfinishedFrames.Share unfinished;
  private List<Packet.FromClient> packets = new ArrayList<>();
  private @Nullable ChannelHandlerContext context;
  private boolean ended;

  Inbound(Sink sink, Encoder encoder, UnfinishedFrames.Share unfinished) {
    this.sink = sink;
    this.encoder = encoder;
    this.unfinished = unfinished;
  }

  /** Returns this and the handlers that must follow it. */
  ChannelHandler[] handlers() {
    return new ChannelHandler[] {
      this, new MqttDecoder(Packet.MAX_BYTES, Packet.MAX_ID, true), new Decoded()
    };
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
  }

  /** Decodes what has been read already, and reads on. */
  void resume() {
    ChannelHandlerContext known = requireNonNull(context);
    if (known.channel().isActive() && (ended || sink.wantsMore())) {
      known.channel().config().setAutoRead(true);
      try {
        channelRead(known, Unpooled.EMPTY_BUFFER);
      } catch (Exception e) {
        known.fireExceptionCaught(e);
      }
    }
  }

  /** Hands over what has been decoded and then the end, and throws away whatever else comes. */
  void end(@Nullable Violation fault) {
    if (!ended) {
      ended = true;
      unfinished.set(0);
      packets.add(new Packet.End(fault));
      handOver();
    }
  }

  @Override
  protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    if (ended || sink.wantsMore()) {
      decodeLast(ctx, in, out);
    } else {
      ctx.channel().config().setAutoRead(false);
    }
  }

  /** What a client sent before it closed counts, however busy the broker is. */
  @Override
  protected void decodeLast(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    try {
      while (!ended && in.isReadable() && decodeOne(ctx, in)) {}
      unfinished.set(ended ? 0 : in.readableBytes());
    } catch (Violation fault) {
      end(fault);
    } catch (BadBytesException crowded) {
      end(new Violation(Reason.SERVER_BUSY, "too many long packets are arriving at once"));
    }
    if (ended) {
      in.skipBytes(in.readableBytes());
    }
    handOver();
  }

  /** Unlike the inherited one, this asks for no more bytes while reading is paused. */
  @Override
  public void channelReadComplete(ChannelHandlerContext ctx) {
    discardSomeReadBytes();
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) throws Exception {
    super.channelInactive(ctx);
    end(null);
  }

  private boolean decodeOne(ChannelHandlerContext ctx, ByteBuf in) {
    int start = in.readerIndex();
    int flags = in.readUnsignedByte();
    MqttMessageType type = screen.checkType(flags);
    int bodyBytes = Fields.readNumber(in);
    int bytes = in.readerIndex() - start + bodyBytes;
    int limit = type == MqttMessageType.PUBLISH ? Packet.MAX_BYTES : Screen.MAX_PARSED_BYTES;
    if (bytes > limit) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE,
          "%s has %d bytes; the limit is %d".formatted(type, bytes, limit));
    } else if (bodyBytes < 0 || bodyBytes > in.readableBytes()) {
      in.readerIndex(start);
      return false;
    }
    try {
      screen.check(type, flags, in.readSlice(bodyBytes));
    } finally {
      encoder.setVersion(screen.version());
    }
    if (screen.version() == Version.V3_1 && type != MqttMessageType.PUBLISH) {
      // That version marks every packet that it sends again.
      in.setByte(start, flags & ~DUPLICATE_FLAG);
    }
    int before = packets.size();
    ctx.fireChannelRead(in.retainedSlice(start, bytes));
    if (packets.size() == before && !ended) {
      throw Violation.malformed(type + " ends in the middle of a field");
    }
    return true;
  }

  private void handOver() {
    if (!packets.isEmpty()) {
      List<Packet.FromClient> decoded = packets;
      packets = new ArrayList<>();
      sink.onPackets(decoded);
    }
  }

  /** Takes what Netty's decoder makes of each packet. */
  private final class Decoded extends SimpleChannelInboundHandler<MqttMessage> {
    @Override
    protected void channelRead0(ChannelHandlerContext ctx, MqttMessage message) {
      if (ended) {
        return;
      }
      try {
        Packet.FromClient packet =
            Translation.of(message, requireNonNull(screen.version()), screen.forwarded());
        if (packet instanceof Packet.Connect connect) {
          encoder.setTerms(
              connect.terms(), Translation.wantsExplanations((MqttConnectMessage) message));
        }
        packets.add(packet);
      } catch (Violation fault) {
        end(fault);
      }
    }
  }
}
