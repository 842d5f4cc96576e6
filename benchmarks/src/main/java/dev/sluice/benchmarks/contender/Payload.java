package dev.sluice.benchmarks.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.rig.Sample;
import java.nio.ByteBuffer;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** How a reading travels through a broker that carries only bytes. */
public enum Payload {
  /** About 116 bytes. Like Sluice's readings, it describes itself. Read with no data binding. */
  JSON {
    @Override
    public byte[] encode(Sample s) {
      return "{\"device\":\"%s\",\"timestamp\":%s,\"temperature\":%s,\"humidity\":%s,\"pressure\":%s}"
          .formatted(s.device(), s.timestamp(), s.temperature(), s.humidity(), s.pressure())
          .getBytes(UTF_8);
    }

    @Override
    public Sample decode(byte[] bytes) {
      try (JsonParser in = PARSERS.createParser(ObjectReadContext.empty(), bytes)) {
        in.nextToken();
        return new Sample(
            next(in).getString(),
            next(in).getLongValue(),
            next(in).getDoubleValue(),
            next(in).getDoubleValue(),
            next(in).getDoubleValue());
      }
    }
  },

  /** 52 bytes in a layout fixed at both ends: as cheap to read as a payload can be. */
  PACKED {
    @Override
    public byte[] encode(Sample s) {
      byte[] device = s.device().getBytes(UTF_8);
      return ByteBuffer.allocate(NUMBER_BYTES + device.length)
          .putLong(s.timestamp())
          .putDouble(s.temperature())
          .putDouble(s.humidity())
          .putDouble(s.pressure())
          .put(device)
          .array();
    }

    @Override
    public Sample decode(byte[] bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes);
      String device = new String(bytes, NUMBER_BYTES, bytes.length - NUMBER_BYTES, UTF_8);
      return new Sample(device, in.getLong(), in.getDouble(), in.getDouble(), in.getDouble());
    }
  };

  private static final int NUMBER_BYTES = 4 * Long.BYTES;
  private static final JsonFactory PARSERS =
      JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();

  /** Returns the bytes to send. */
  public abstract byte[] encode(Sample sample);

  /** Reads every field of a payload. */
  public abstract Sample decode(byte[] bytes);

  /** Returns the payloads of some readings. */
  public byte[][] encodeAll(List<Sample> samples) {
    return samples.stream().map(this::encode).toArray(byte[][]::new);
  }

  private static JsonParser next(JsonParser in) {
    in.nextValue();
    return in;
  }
}
