package dev.sluice.client;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a broker listens. The host is looked up at each dial. */
record Address(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(\\[[^\\]]+]|[^\\s:/]+):(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  static List<Address> parseList(String addresses) {
    return Arrays.stream(addresses.split(",", -1)).map(String::strip).map(Address::parse).toList();
  }

  private static Address parse(String text) {
    Matcher parts = FORM.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    if (port < 1 || port > MAX_PORT) {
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
