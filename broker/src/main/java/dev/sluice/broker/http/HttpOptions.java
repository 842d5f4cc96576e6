package dev.sluice.broker.http;

import dev.sluice.broker.http.server.HttpLimits;
import dev.sluice.broker.http.server.Origins;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run the HTTP door.
 *
 * @param listen where it takes requests; port 0 picks a free one
 * @param origins other origins whose pages may use it, such as {@code https://example.org}
 * @param isRequired false if the broker is to go without the door when its port is taken, as the
 *     default one is for a second broker on a machine
 * @param limits null for those that suit the heap
 */
public record HttpOptions(
    InetSocketAddress listen,
    List<String> origins,
    boolean isRequired,
    @Nullable HttpLimits limits) {
  /** Checks the origins, and spells them as browsers do. */
  public HttpOptions {
    origins = origins.stream().map(Origins::parse).toList();
  }

  /** Makes the options of a door that must open, for its own origin alone. */
  public HttpOptions(InetSocketAddress listen) {
    this(listen, List.of(), true, null);
  }
}
