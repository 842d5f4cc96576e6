package dev.sluice.proto;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.MapEntry;
import com.google.protobuf.MessageOrBuilder;
import dev.sluice.proto.wire.Executed;
import dev.sluice.readings.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a broker's replies into plain values, alike for the command line, the SDK and HTTP. */
public final class Replies {
  private static final Pattern NUMBER_TYPE = Pattern.compile("NUMBER|DOUBLE|INTEGER");

  private Replies() {}

  /**
   * Returns every field of a message under its name in the schema. Protocol Buffers' own mapping to
   * JSON would quote 64-bit numbers, which scripts want to add up.
   */
  public static Reading fields(MessageOrBuilder message) {
    return Reading.from(fieldMap(message));
  }

  /** Returns what a statement lists. Each field is text, or null. */
  public static List<Reading> rows(Executed executed) {
    return executed.getRowsList().stream().map(row -> reading(executed, row)).toList();
  }

  /** Returns the statement that lists a stream's fields. */
  public static String describe(String stream) {
    return "DESCRIBE \"" + stream.replace("\"", "\"\"") + '"';
  }

  /** Returns the fields that may hold only numbers, from the rows of {@link #describe}. */
  public static List<String> numberFields(List<Reading> description) {
    return description.stream()
        .filter(field -> NUMBER_TYPE.matcher(String.valueOf(field.get("type"))).lookingAt())
        .map(field -> String.valueOf(field.get("field")))
        .toList();
  }

  private static Reading reading(Executed executed, Executed.Row row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < executed.getColumnsCount(); i++) {
      fields.put(executed.getColumns(i), row.getCells(i).isEmpty() ? null : row.getCells(i));
    }
    return Reading.from(fields);
  }

  private static Map<String, Object> fieldMap(MessageOrBuilder message) {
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
    if (value instanceof MessageOrBuilder message) {
      return fieldMap(message);
    } else if (value instanceof List<?> list) {
      return list.stream().map(Replies::plain).toList();
    } else if (value instanceof EnumValueDescriptor constant) {
      return constant.getName().toLowerCase(Locale.ROOT);
    }
    return value;
  }
}
