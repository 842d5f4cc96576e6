package dev.sluice.broker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.source.Upstream.Setting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * This broker's session at an upstream. That outlives a restart, and with it any filter that the
 * operator has since removed, so the filters that it may hold are remembered.
 */
final class RemoteSession {
  /** The number is the version of the value's form: filters, parted by U+0000. */
  private static final String KEY_PREFIX = "mqtt-source/1/";

  private static final String SEPARATOR = "\0";

  private final Upstream upstream;
  private final Log log;
  private final String clientId;
  private final String key;
  private List<String> unwanted;

  RemoteSession(Upstream upstream, Log log) {
    this.upstream = upstream;
    this.log = log;
    this.clientId = upstream.get(Setting.CLIENT_ID).orElse(ownId(upstream, log.brokerId()));
    this.key = KEY_PREFIX + upstream.address() + " " + clientId;
    byte[] saved = log.remembered().get(key);
    this.unwanted =
        saved == null
            ? List.of()
            : Stream.of(new String(saved, UTF_8).split(SEPARATOR, -1))
                .filter(filter -> !upstream.filters().contains(filter))
                .toList();
    remember();
  }

  /** At most 23 letters and digits, which is all that a server must accept. */
  private static String ownId(Upstream upstream, long broker) {
    return "sluice%016x".formatted(Hashing.xxh3_64(broker).hashCharsToLong(upstream.toString()));
  }

  String clientId() {
    return clientId;
  }

  Optional<String> user() {
    return upstream.get(Setting.USER);
  }

  List<String> filters() {
    return upstream.filters();
  }

  /** Returns the filters that it may hold and should not. */
  List<String> unwanted() {
    return unwanted;
  }

  void onUnsubscribed() {
    unwanted = List.of();
    remember();
  }

  private void remember() {
    List<String> held = Stream.concat(filters().stream(), unwanted.stream()).toList();
    log.remember(key, String.join(SEPARATOR, held).getBytes(UTF_8));
  }
}
