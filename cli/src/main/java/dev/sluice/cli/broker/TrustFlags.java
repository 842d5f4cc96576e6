package dev.sluice.cli.broker;

import dev.sluice.broker.trust.BadCredentials;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.cli.shell.CommandFailure;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A broker's {@code --credentials}, as a picocli mixin. */
final class TrustFlags {
  @Option(
      names = "--credentials",
      paramLabel = "DIR",
      converter = Converters.Folder.class,
      description =
          "Its folder from 'sluice trust broker'. Every port then speaks TLS, and asks who calls."
              + " Without it, a broker keeps to loopback.")
  private @Nullable Path folder;

  @Nullable Credentials credentials() {
    return folder == null ? null : new Credentials(folder);
  }

  /** Returns the name in its certificate, if it has one. */
  Optional<String> name() {
    Credentials credentials = credentials();
    try {
      return credentials == null
          ? Optional.empty()
          : Optional.of(credentials.keys().identity().name());
    } catch (BadCredentials e) {
      throw CommandFailure.of(e);
    }
  }
}
