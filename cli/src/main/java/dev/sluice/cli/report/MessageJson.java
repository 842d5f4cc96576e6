package dev.sluice.cli.report;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.MapEntry;
import com.google.protobuf.Message;
import dev.sluice.cli.shell.Console;
import dev.sluice.formats.output.OutputFormat;
import dev.sluice.formats.output.RowWriter;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Prints a message as one line of JSON, with every field under its name in the schema. Protocol
 * Buffers' own mapping would quote 64-bit numbers, which scripts want to add up.
 */
final class MessageJson {
  private MessageJson() {}

  static void print(Message message, Console console) throws IOException {
    RowWriter writer = OutputFormat.JSON.open(console.out(), console::tell);
    writer.write(Batch.of(List.of(Reading.from(fields(message)))), 0);
    writer.flush();
  }

  private static Map<String, Object> fields(Message message) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      Object value = message.getField(field);
      fields.put(field.getName(), field.isMapField() ? entries((List<?>) value) : plain(value));
    }
    return fields;
  }

  private static Map<String, Object> entries(List<?> entries) {
    Map<String, Object> sorted = new TreeMap<>();
    for (Object each : entries) {
      MapEntry<?, ?> entry = (MapEntry<?, ?>) each;
      sorted.put(entry.getKey().toString(), plain(entry.getValue()));
    }
    return sorted;
  }

  private static Object plain(Object value) {
    if (value instanceof Message message) {
      return fields(message);
    } else if (value instanceof List<?> list) {
      return list.stream().map(MessageJson::plain).toList();
    } else if (value instanceof EnumValueDescriptor constant) {
      return constant.getName().toLowerCase(Locale.ROOT);
    }
    return value;
  }
}
