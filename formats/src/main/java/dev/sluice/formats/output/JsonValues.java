package dev.sluice.formats.output;

import dev.sluice.formats.time.IsoTime;
import dev.sluice.readings.Values;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.io.NumberOutput;
import tools.jackson.core.json.JsonFactory;

/** Spells the standard forms of {@link Values}, the same way in every format. */
public final class JsonValues {
  // Before Java 19, only Jackson's own double writer gives the shortest digits that read back.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .rootValueSeparator((String) null)
          .build();

  private JsonValues() {}

  /** Returns a value as JSON, in UTF-8. */
  public static byte[] bytes(@Nullable Object value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonGenerator json = generator(out)) {
      write(json, value);
    }
    return out.toByteArray();
  }

  static JsonGenerator generator(OutputStream out) {
    return FACTORY.createGenerator(ObjectWriteContext.empty(), out);
  }

  static void write(JsonGenerator json, @Nullable Object value) {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Long number) {
      json.writeNumber(number.longValue());
    } else if (value instanceof Double number) {
      json.writeNumber(number.doubleValue());
    } else if (value instanceof Boolean truth) {
      json.writeBoolean(truth);
    } else if (value instanceof List<?> items) {
      json.writeStartArray();
      items.forEach(item -> write(json, item));
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> fields) {
      json.writeStartObject();
      fields.forEach((name, item) -> write(json.writeName((String) name), item));
      json.writeEndObject();
    } else {
      json.writeString(text(value));
    }
  }

  /** Returns a value as a cell shows it: without quotes, and as JSON if it is nested. */
  static String text(Object value) {
    if (value instanceof Double number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof Instant time) {
      return IsoTime.format(Values.epochNanos(time));
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof List<?> || value instanceof Map<?, ?>) {
      StringWriter text = new StringWriter();
      try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
        write(json, value);
      }
      return text.toString();
    }
    return value.toString();
  }
}
