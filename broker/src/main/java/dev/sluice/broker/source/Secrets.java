package dev.sluice.broker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.source.Upstream.Setting;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an upstream's files hold. They are read for each connection, so a change needs no restart.
 */
final class Secrets {
  private static final int MAX_PASSWORD_BYTES = 65_535;

  final byte @Nullable [] password;
  final @Nullable SslContext tls;

  /**
   * Reads them, which may wait for the disk.
   *
   * @throws IOException naming the file and the cause
   */
  Secrets(Upstream upstream) throws IOException {
    password = password(upstream).map(text -> text.getBytes(UTF_8)).orElse(null);
    tls = upstream.scheme().isSecure() ? tls(upstream) : null;
  }

  private static Optional<String> password(Upstream upstream) throws IOException {
    File file = readable(upstream, Setting.PASSWORD_FILE);
    if (file == null) {
      return upstream.get(Setting.PASSWORD);
    }
    try (InputStream in = Files.newInputStream(file.toPath())) {
      return new String(in.readNBytes(MAX_PASSWORD_BYTES), UTF_8).lines().findFirst();
    }
  }

  private static SslContext tls(Upstream upstream) throws IOException {
    try {
      return SslContextBuilder.forClient()
          .endpointIdentificationAlgorithm("HTTPS")
          .trustManager(readable(upstream, Setting.CA))
          .keyManager(readable(upstream, Setting.CERTIFICATE), readable(upstream, Setting.KEY))
          .build();
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage() + " (expected PEM, and a key in PKCS #8)", e);
    }
  }

  private static @Nullable File readable(Upstream upstream, Setting setting) throws IOException {
    Path path = upstream.get(setting).map(Path::of).orElse(null);
    if (path != null && !(Files.isRegularFile(path) && Files.isReadable(path))) {
      throw new IOException("its " + setting + " '" + path + "' is not a file that can be read");
    }
    return path == null ? null : path.toFile();
  }
}
