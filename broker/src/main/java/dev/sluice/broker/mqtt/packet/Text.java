package dev.sluice.broker.mqtt.packet;

/**
 * The characters that a packet's strings may hold. A client may hang up at a control character or a
 * noncharacter, and Mosquitto's do. One message that had such a topic, if it were retained or
 * queued, would throw them out at every connection (MQTT 5, section 5.4.9).
 */
public final class Text {
  /** Why a string is not {@linkplain #isFit fit}. */
  public static final String FAULT = "a string has a control character or a noncharacter";

  private Text() {}

  /** Returns whether every client takes this string. */
  public static boolean isFit(String text) {
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (Character.isISOControl(c) || (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE) {
        return false;
      }
      i += Character.charCount(c);
    }
    return true;
  }
}
