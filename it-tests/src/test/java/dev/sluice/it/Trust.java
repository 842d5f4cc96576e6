package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Sluice;
import dev.sluice.cli.shell.Console;
import dev.sluice.client.Login;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.ThinPeer;
import dev.sluice.proto.tls.LoginFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.stream.Stream;

/** An authority in a sandbox. Its commands run in this process, which spares starting one. */
final class Trust {
  private final Sandbox sandbox;
  private final String authority;

  /** Names an authority's folder, which need not exist yet. */
  Trust(Sandbox sandbox, String authority) {
    this.sandbox = sandbox;
    this.authority = authority;
  }

  /** Makes an authority. */
  static Trust init(Sandbox sandbox, String authority) {
    Trust trust = new Trust(sandbox, authority);
    trust.run("init");
    return trust;
  }

  /**
   * Runs {@code sluice trust}, where a word that starts with {@code @} is a file of the sandbox.
   */
  String run(String words) {
    return run(0, "", words);
  }

  /** Runs it with some input, and returns all that it said. */
  String run(int exitCode, String input, String words) {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    Console console =
        new Console(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            said,
            new PrintStream(said, true, UTF_8),
            Map.of("SLUICE_AUTHORITY", sandbox.path(authority).toString()),
            false,
            false);
    String[] args =
        Stream.of(("trust " + words).strip().split(" +"))
            .map(word -> word.startsWith("@") ? sandbox.path(word.substring(1)).toString() : word)
            .toArray(String[]::new);
    int code = Sluice.run(console, args);
    assertThat(code).as("exit code of '%s', which said: %s", words, said).isEqualTo(exitCode);
    return said.toString(UTF_8);
  }

  /** Makes a broker's credentials, and returns a site that will use them. */
  Site site(String name, String flags, String... peers) {
    run("broker %s --out @%1$s.credentials %s".formatted(name, flags));
    return sandbox.site(name, peers).with("--credentials " + name + ".credentials");
  }

  /** Makes NAME.login, and returns its token. */
  String token(String name, String broker, String grants) {
    run(
        "token %s --out @%1$s.login --credentials @%s.credentials %s"
            .formatted(name, broker, grants));
    return file(name).token();
  }

  /** Makes NAME.login, with a certificate. */
  void certificate(String name, String flags) {
    run("certificate %s --out @%1$s.login %s".formatted(name, flags));
  }

  void revoke(String name, String broker) {
    run("revoke %s --credentials @%s.credentials".formatted(name, broker));
  }

  LoginFile file(String name) {
    return LoginFile.parse(sandbox.read(name + ".login"));
  }

  ThinPeer connect(Site site, String name) {
    return connect(site, file(name));
  }

  static ThinPeer connect(Site site, LoginFile login) {
    return ThinPeer.connect(
        site.address(), PeerOptions.defaults().login(Login.parse(login.text())));
  }
}
