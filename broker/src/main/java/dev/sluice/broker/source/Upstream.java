package dev.sluice.broker.source;

import static java.util.stream.Collectors.joining;

import dev.sluice.broker.topic.Percent;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.Address;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An MQTT broker to subscribe at, as {@code --mqtt-source} names it. Neither {@link #toString} nor
 * any error shows its password, or text that a slip of the pen could have made of it.
 *
 * @param host without the brackets of an IPv6 address
 * @param path where its WebSocket is; else empty
 */
public record Upstream(
    Scheme scheme,
    String host,
    int port,
    String path,
    List<String> filters,
    Map<Setting, String> settings) {
  /** Not {@link java.net.URI}'s form: here {@code #} is a wildcard, and a user may hold an @. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)(?<scheme>mqtts?|wss?)://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<host>\\[[0-9a-f:.]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?"
              + "(?<path>/[^?]*)?(?:\\?(?<query>.*))?");

  private static final int MAX_PORT = 65_535;

  /** How it is reached. */
  public enum Scheme {
    MQTT(1883),
    MQTTS(8883),
    WS(80),
    WSS(443);

    private final int defaultPort;

    Scheme(int defaultPort) {
      this.defaultPort = defaultPort;
    }

    boolean isSecure() {
      return this == MQTTS || this == WSS;
    }

    boolean isWebSocket() {
      return this == WS || this == WSS;
    }
  }

  /** The parameters of a URL, apart from {@code topic}. */
  public enum Setting {
    USER,
    PASSWORD,
    PASSWORD_FILE,
    PASSWORD_ENV,
    CLIENT_ID,
    VERSION,
    CA,
    CERTIFICATE,
    KEY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Checks that the settings agree with each other. */
  public Upstream {
    filters = filters.stream().distinct().toList();
    settings = Map.copyOf(settings);
    filters.forEach(Upstream::checkFilter);
    long passwords =
        Stream.of(Setting.PASSWORD, Setting.PASSWORD_FILE, Setting.PASSWORD_ENV)
            .filter(settings::containsKey)
            .count();
    require(port >= 1 && port <= MAX_PORT, "a port is a number from 1 to " + MAX_PORT);
    require(passwords <= 1, "the password is given in two ways");
    require(passwords == 0 || settings.containsKey(Setting.USER), "a password needs a user");
    require(
        List.of("5", "3.1.1").contains(settings.getOrDefault(Setting.VERSION, "5")),
        "the version is 3.1.1 or 5");
    require(
        settings.containsKey(Setting.CERTIFICATE) == settings.containsKey(Setting.KEY),
        "a certificate and its key are given together");
    require(
        scheme.isSecure()
            || !(settings.containsKey(Setting.CA) || settings.containsKey(Setting.KEY)),
        "certificates need mqtts:// or wss://");
  }

  /**
   * Reads a URL.
   *
   * @throws IllegalArgumentException with the cause, if it is of another form
   */
  public static Upstream parse(String url) {
    Matcher parts = FORM.matcher(url);
    require(
        parts.matches(),
        "expected mqtt://[USER[:PASSWORD]@]HOST[:PORT][?topic=FILTER&...], or mqtts, ws or wss;"
            + " in a password, write / as %2F and ? as %3F");
    Scheme scheme = Scheme.valueOf(parts.group("scheme").toUpperCase(Locale.ROOT));
    Map<Setting, String> settings = new EnumMap<>(Setting.class);
    group(parts, "user").ifPresent(user -> settings.put(Setting.USER, Percent.decode(user)));
    group(parts, "password")
        .ifPresent(text -> settings.put(Setting.PASSWORD, Percent.decode(text)));
    String path = group(parts, "path").orElse("");
    List<String> filters = new ArrayList<>();
    if (!scheme.isWebSocket() && path.length() > 1) {
      filters.add(Percent.decode(path.substring(1)));
    }
    group(parts, "query").stream()
        .flatMap(query -> Stream.of(query.split("&", -1)))
        .forEach(parameter -> read(parameter, filters, settings));
    require(
        !scheme.isWebSocket() || path.matches("[\\w/.~@:=-]*"),
        "the path of a ws:// URL is the WebSocket's; give filters as ?topic=FILTER");
    return new Upstream(
        scheme,
        Address.bare(parts.group("host")),
        group(parts, "port").map(Integer::parseInt).orElse(scheme.defaultPort),
        scheme.isWebSocket() ? (path.isEmpty() ? "/mqtt" : path) : "",
        filters.isEmpty() ? List.of(TopicFilter.ANY_LEVELS) : filters,
        settings);
  }

  /**
   * Joins those that differ only in their filters, since one client id has one connection.
   *
   * @throws IllegalArgumentException if two that differ otherwise would have the same client id
   */
  public static List<Upstream> merge(List<Upstream> all) {
    Map<List<?>, Upstream> bySession = new LinkedHashMap<>();
    for (Upstream each : all) {
      String client = each.get(Setting.CLIENT_ID).orElse(each.toString());
      bySession.merge(List.of(each.address(), client), each, Upstream::join);
    }
    return List.copyOf(bySession.values());
  }

  private Upstream join(Upstream other) {
    require(
        toString().equals(other.toString()) && settings.equals(other.settings),
        this + " is given twice with different settings; give each its own client-id");
    List<String> both = Stream.concat(filters.stream(), other.filters.stream()).toList();
    return new Upstream(scheme, host, port, path, both, settings);
  }

  Optional<String> get(Setting setting) {
    return Optional.ofNullable(settings.get(setting));
  }

  /**
   * Returns it with the password that its {@code password-env} names, if it has that.
   *
   * @throws IllegalArgumentException if there is no such variable
   */
  public Upstream in(Map<String, String> environment) {
    Map<Setting, String> filled = new LinkedHashMap<>(settings);
    String variable = filled.remove(Setting.PASSWORD_ENV);
    if (variable != null) {
      String password = environment.getOrDefault(variable, "");
      require(
          !password.isEmpty(), "the variable that holds the password of " + this + " is not set");
      filled.put(Setting.PASSWORD, password);
    }
    return new Upstream(scheme, host, port, path, filters, filled);
  }

  /** Returns its URL with no user, password or parameters. */
  String address() {

    return scheme.name().toLowerCase(Locale.ROOT)
        + "://"
        + NetUtil.toSocketAddressString(host, port)
        + path;
  }

  /** Returns its URL with the user, and no password or parameters. */
  @Override
  public String toString() {
    return address().replace("://", "://" + get(Setting.USER).map(user -> user + "@").orElse(""));
  }

  private static void read(String parameter, List<String> filters, Map<Setting, String> settings) {
    String[] pair = parameter.split("=", 2);
    require(pair.length == 2 && !pair[1].isEmpty(), "a parameter is written NAME=VALUE");
    if (pair[0].equals("topic")) {
      filters.add(Percent.decode(pair[1]));
      return;
    }
    Setting setting =
        Stream.of(Setting.values())
            .filter(each -> each.toString().equals(pair[0]))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "an unknown parameter; there are topic, "
                            + Stream.of(Setting.values())
                                .map(Setting::toString)
                                .collect(joining(", "))));
    require(
        settings.put(setting, Percent.decode(pair[1])) == null,
        "the " + setting + " is given twice");
  }

  private static void checkFilter(String filter) {
    Optional<String> fault = TopicFilter.fault(filter);
    require(fault.isEmpty(), fault.orElse(""));
    require(
        !filter.startsWith("$site/") && !filter.startsWith("$sql/"),
        "$site/ and $sql/ messages cannot be stored; link to a Sluice broker with --peer");
  }

  private static Optional<String> group(Matcher parts, String name) {
    return Optional.ofNullable(parts.group(name)).filter(text -> !text.isEmpty());
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new IllegalArgumentException(fault);
    }
  }
}
