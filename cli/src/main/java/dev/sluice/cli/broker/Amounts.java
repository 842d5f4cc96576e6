package dev.sluice.cli.broker;

import dev.sluice.broker.edge.Allowance;
import dev.sluice.broker.mqtt.packet.Packet;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes, rates and budgets as people write them. A kB is 1,000 bytes, and a KiB 1,024. */
final class Amounts {
  private static final String NUMBER = "(\\d{1,13}(?:\\.\\d{1,6})?) ?(?i:([kmgt])(i)?)?";
  private static final Pattern SIZE = Pattern.compile(NUMBER + "B");
  private static final Pattern RATE = Pattern.compile(NUMBER + "(?:(bit(?:/s)?|bps)|B/s)");
  private static final Pattern BUDGET = Pattern.compile(NUMBER + "B/(?i:(day|week|month))");

  private static final Pattern INTERVAL = Pattern.compile("0|(\\d{1,6}(?:\\.\\d{1,3})?) ?(ms|s|m)");
  private static final Map<String, Integer> MILLIS = Map.of("ms", 1, "s", 1000, "m", 60_000);

  // No "m": it means months to Mosquitto, and minutes in an interval.
  private static final Pattern EXPIRY = Pattern.compile("never|([1-9]\\d{0,9}) ?(s|min|h|d|w)");
  private static final Map<String, Integer> SECONDS =
      Map.of("s", 1, "min", 60, "h", 3600, "d", 86_400, "w", 604_800);

  private Amounts() {}

  /** Reads an MQTT session's expiry. One too long for MQTT to express, 136 years, is never. */
  static long expirySeconds(String text) {
    Matcher time = match(EXPIRY, text, "a time, such as 90s, 30min, 12h, 14d or 8w, or never");
    return time.group(1) == null
        ? Packet.NEVER
        : Math.min(
            Packet.NEVER, Long.parseLong(time.group(1)) * SECONDS.getOrDefault(time.group(2), 0));
  }

  static Duration interval(String text) {
    Matcher time = match(INTERVAL, text, "a time, such as 500ms or 5s");
    return time.group(1) == null
        ? Duration.ZERO
        : Duration.ofMillis(
            Math.round(Double.parseDouble(time.group(1)) * MILLIS.getOrDefault(time.group(2), 0)));
  }

  static long bytes(String text) {
    return (long) amount(match(SIZE, text, "a size, such as 500MB or 2GiB"));
  }

  static long bytesPerSecond(String text) {
    Matcher rate = match(RATE, text, "a rate, such as 64kbit, 2Mbit or 100kB/s");
    return Math.max(1, (long) (amount(rate) / (rate.group(4) == null ? 1 : Byte.SIZE)));
  }

  static Allowance allowance(String text) {
    Matcher budget = match(BUDGET, text, "a budget, such as 500MB/month, 1GB/week or 20MB/day");
    return new Allowance(
        (long) amount(budget), Allowance.Period.valueOf(budget.group(4).toUpperCase(Locale.ROOT)));
  }

  private static Matcher match(Pattern pattern, String text, String expected) {
    Matcher matcher = pattern.matcher(text.strip());
    if (!matcher.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not " + expected);
    }
    return matcher;
  }

  private static double amount(Matcher matcher) {
    String prefix = matcher.group(2);
    int power = prefix == null ? 0 : "kmgt".indexOf(prefix.toLowerCase(Locale.ROOT)) + 1;
    return Double.parseDouble(matcher.group(1))
        * Math.pow(matcher.group(3) == null ? 1000 : 1024, power);
  }
}
