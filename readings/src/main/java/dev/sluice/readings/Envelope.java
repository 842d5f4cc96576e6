package dev.sluice.readings;

/**
 * The names of the columns that a message has besides its fields. They travel, and are stored, like
 * any other column, but {@code *} does not select them. In SQL each starts with {@code @}; in a
 * batch it starts with a code point that Unicode sets aside for a program's own use, so that a
 * field named {@code "@topic"} is just a field.
 */
public final class Envelope {
  /** The stream in which each broker keeps its MQTT messages. */
  public static final String TOPICS_STREAM = "$mqtt";

  /** What the names of the MQTT server's own columns start with, as in {@code @mqtt_qos}. */
  public static final String ATTRIBUTE_PREFIX = "mqtt_";

  private static final char MARK = 0xFDD0;

  /** {@code @topic}: text. */
  public static final String TOPIC = column("topic");

  /** {@code @raw}: the payload, byte for byte. A batch that is stored with it has no fields yet. */
  public static final String RAW = column("raw");

  /** {@code @payload}: the payload as a value. It is never stored, but read out of {@link #RAW}. */
  public static final String PAYLOAD = column("payload");

  private Envelope() {}

  /** Returns the name of the column that SQL calls {@code @name}. */
  public static String column(String name) {
    return MARK + name;
  }

  /** Returns whether a column belongs to the envelope, and so is no field. */
  public static boolean has(String column) {
    return !column.isEmpty() && column.charAt(0) == MARK;
  }

  /** Returns a column's name as users know it: a field's own, else the one with an {@code @}. */
  public static String shown(String column) {
    return has(column) ? "@" + column.substring(1) : column;
  }
}
