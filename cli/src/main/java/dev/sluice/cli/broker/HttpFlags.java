package dev.sluice.cli.broker;

import dev.sluice.broker.http.HttpOptions;
import dev.sluice.broker.http.server.Origins;
import dev.sluice.proto.Address;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A broker's options for its HTTP door, as a picocli mixin. */
final class HttpFlags {
  private static final String DEFAULT_ADDRESS = "127.0.0.1:7480";
  static final String OFF = "off";

  @Option(
      names = "--http",
      paramLabel = "HOST:PORT",
      converter = Door.class,
      description =
          "Where it serves HTTP, WebSocket and the console, or off (default: "
              + DEFAULT_ADDRESS
              + ", if that is free).")
  private @Nullable String address;

  @Option(
      names = "--http-origin",
      paramLabel = "URL",
      split = ",",
      converter = Origin.class,
      description =
          "Another origin whose web pages may use it, such as https://example.org; may be"
              + " repeated.")
  private List<String> origins = new ArrayList<>();

  /** Returns null if the door is to stay shut. */
  @Nullable HttpOptions options() {
    if (OFF.equals(address)) {
      return null;
    }
    Address listen = Address.toListenOn(address != null ? address : DEFAULT_ADDRESS);
    return new HttpOptions(
        BrokerCommand.resolve(listen), origins, /* isRequired= */ address != null, null);
  }

  static final class Door extends Converters.Converter<String> {
    @Override
    String parse(String text) {
      return text.equals(OFF) ? text : Address.toListenOn(text).toString();
    }
  }

  static final class Origin extends Converters.Converter<String> {
    @Override
    String parse(String text) {
      return Origins.parse(text);
    }
  }
}
