package dev.sluice.proto;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a broker listens, as people write it. The host is not looked up, and an IPv6 one keeps its
 * brackets. Each parser throws {@link IllegalArgumentException} for text of another form.
 */
public record Address(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(\\[[^\\]]+]|[^\\s:/]+):(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  /** Reads addresses to dial, with commas between them. */
  public static List<Address> parseList(String addresses) {
    return Arrays.stream(addresses.split(",", -1)).map(Address::toDial).toList();
  }

  /** Reads {@code host:port}. */
  public static Address toDial(String text) {
    return parse(text.strip(), 1);
  }

  /** Reads {@code host:port}, where port 0 asks for any that is free. */
  public static Address toListenOn(String text) {
    return parse(text.strip(), 0);
  }

  /** Returns a host without the brackets of an IPv6 one, as certificates name it. */
  public static String bare(String host) {
    return host.startsWith("[") && host.endsWith("]") ? host.substring(1, host.length() - 1) : host;
  }

  private static Address parse(String text, int lowestPort) {
    Matcher parts = FORM.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : -1;
    if (port < lowestPort || port > MAX_PORT) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a broker's address, such as 127.0.0.1:7400 or [::1]:7400");
    }
    return new Address(parts.group(1), port);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
