package dev.sluice.cli.broker;

import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.proto.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads each option's value, alike from a flag, a variable or the file. */
final class Converters {
  private Converters() {}

  /** Passes a refusal's message on as it is; picocli would wrap it in Java's names. */
  abstract static class Converter<T> implements ITypeConverter<T> {
    abstract T parse(String text);

    @Override
    public final T convert(String text) {
      if (text.isBlank()) {
        throw new TypeConversionException("the value is empty");
      }
      try {
        return parse(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }

  static final class Name extends Converter<String> {
    @Override
    String parse(String text) {
      return text;
    }
  }

  static final class Folder extends Converter<Path> {
    @Override
    Path parse(String text) {
      return Path.of(text);
    }
  }

  static final class Size extends Converter<Long> {
    @Override
    Long parse(String text) {
      return Amounts.bytes(text);
    }
  }

  static final class Interval extends Converter<Duration> {
    @Override
    Duration parse(String text) {
      return Amounts.interval(text);
    }
  }

  static final class Expiry extends Converter<Long> {
    @Override
    Long parse(String text) {
      return Amounts.expirySeconds(text);
    }
  }

  static final class Listen extends Converter<Address> {
    @Override
    Address parse(String text) {
      return Address.toListenOn(text);
    }
  }

  /** {@code HOST:PORT}, and then perhaps {@code ?cost=N&rate=64kbit&budget=500MB/month}. */
  static final class Link extends Converter<Peer> {
    private static final Set<String> PARAMETERS = Set.of("cost", "rate", "budget");

    @Override
    Peer parse(String text) {
      String[] parts = text.split("[?&]", -1);
      Address address = Address.toDial(parts[0]);
      Map<String, String> given = new HashMap<>();
      for (int i = 1; i < parts.length; i++) {
        String[] parameter = parts[i].split("=", 2);
        if (!PARAMETERS.contains(parameter[0])) {
          throw new IllegalArgumentException(
              "unknown parameter '%s' in '%s'; a peer takes ?cost=N&rate=64kbit&budget=500MB/month"
                  .formatted(parameter[0], text));
        } else if (given.put(parameter[0], parameter.length < 2 ? "" : parameter[1]) != null) {
          throw new IllegalArgumentException("'" + text + "' gives its " + parameter[0] + " twice");
        }
      }
      String cost = given.getOrDefault("cost", "1");
      if (!cost.matches("\\d{1,9}")) {
        throw new IllegalArgumentException(
            "the cost in '" + text + "' is not a whole number from 1 to " + Peer.MAX_COST);
      }
      String rate = given.get("rate");
      String budget = given.get("budget");
      return new Peer(
          address.host(),
          address.port(),
          Integer.parseInt(cost),
          rate == null ? 0 : Amounts.bytesPerSecond(rate),
          budget == null ? null : Amounts.allowance(budget));
    }
  }

  static final class Switch extends Converter<Boolean> {
    private enum Position {
      ON,
      OFF
    }

    @Override
    Boolean parse(String text) {
      return oneOf(Position.values(), text) == Position.ON;
    }
  }

  static final class JoinMethod extends Converter<JoinOptions.Method> {
    @Override
    JoinOptions.Method parse(String text) {
      return oneOf(JoinOptions.Method.values(), text);
    }
  }

  static final class JoinVectors extends Converter<JoinOptions.Vectors> {
    @Override
    JoinOptions.Vectors parse(String text) {
      return oneOf(JoinOptions.Vectors.values(), text);
    }
  }

  static <E extends Enum<E>> E oneOf(E[] choices, String text) {
    List<String> names = Stream.of(choices).map(c -> c.name().toLowerCase(Locale.ROOT)).toList();
    int index = names.indexOf(text.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw new IllegalArgumentException(
          "'" + text + "' is not one of " + String.join(", ", names));
    }
    return choices[index];
  }
}
