package dev.sluice.broker.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class FramingTest {
  private final EmbeddedChannel channel = new EmbeddedChannel(new Framing(MqttVersion.MQTT_3_1_1));

  @Test
  void cutsPacketsThatComeAByteAtATime() {
    List<String> packets = List.of("d000", "308301000174" + "78".repeat(128), "4082000001");
    trickle(String.join("", packets));

    for (String expected : packets) {
      ByteBuf packet = channel.readInbound();
      assertThat(ByteBufUtil.hexDump(packet)).isEqualTo(expected);
      packet.release();
    }
    assertThat(channel.finish()).isFalse();
  }

  @Test
  void refusesALengthOfMoreThanFourBytes() {
    assertThatThrownBy(() -> trickle("30ffffffff")).hasMessageContaining("not MQTT");
  }

  private void trickle(String hex) {
    for (byte each : HexFormat.of().parseHex(hex)) {
      channel.writeInbound(Unpooled.buffer().writeByte(each));
    }
  }
}
