package dev.sluice.cli.broker;

import dev.sluice.broker.source.Sources;
import dev.sluice.broker.source.Upstream;
import dev.sluice.cli.shell.CommandFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The MQTT brokers that a broker subscribes at, as a picocli mixin. */
final class SourceFlags {
  @Option(
      names = "--mqtt-source",
      paramLabel = "URL",
      converter = Url.class,
      description =
          "An MQTT broker whose messages it stores as its own; may be repeated. As"
              + " mqtt://USER@HOST:PORT?topic=tele/#&password-file=FILE, or mqtts, ws or wss.")
  private List<Upstream> upstreams = new ArrayList<>();

  List<Upstream> upstreams(Map<String, String> environment) {
    try {
      List<Upstream> merged =
          Upstream.merge(upstreams.stream().map(each -> each.in(environment)).toList());
      for (Upstream upstream : merged) {
        Sources.check(upstream);
      }
      return merged;
    } catch (IllegalArgumentException | IOException e) {
      throw CommandFailure.badInput("--mqtt-source: " + e.getMessage());
    }
  }

  static final class Url extends Converters.Converter<Upstream> {
    @Override
    Upstream parse(String text) {
      return Upstream.parse(text);
    }
  }
}
