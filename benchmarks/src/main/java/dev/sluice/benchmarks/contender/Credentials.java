package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.Report;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.client.Login;
import dev.sluice.client.PeerOptions;
import dev.sluice.proto.tls.LoginFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An authority in a rig's folder, which starts brokers with TLS as a user would. */
public final class Credentials {
  private final Rig rig;

  /** Makes the authority, unless the rig has one. */
  public Credentials(Rig rig) throws Exception {
    this.rig = rig;
    trust("init", "--keep");
  }

  /** Returns the authority's folder. */
  public Path authority() {
    return rig.file("sluice-authority");
  }

  /** Returns a broker's folder of credentials. */
  public Path of(String broker) {
    return rig.file(broker + ".credentials");
  }

  /** Returns the login of a broker that has been started. */
  public Path login(String broker) {
    return rig.file(broker + "-client.login");
  }

  /** Returns the token in that login. */
  public String token(String broker) throws IOException {
    return LoginFile.parse(Files.readString(login(broker))).token();
  }

  /** Starts a backbone broker, whose clients connect with a token. */
  public SluiceBroker start(String name, List<Integer> peerPorts, String... options)
      throws Exception {
    trust("broker", name, "--backbone");
    trust("token", name + "-client", "--admin", "--credentials", of(name).toString());
    Map<String, String> variables = Map.of("SLUICE_CREDENTIALS", of(name).toString());
    Login login = Login.read(login(name));
    int port = SluiceBroker.start(rig, name, peerPorts, variables, options).port();
    return new SluiceBroker(port, PeerOptions.defaults().login(login));
  }

  private void trust(String... words) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(Report.checkout().resolve("bin/sluice").toString(), "trust"));
    command.addAll(List.of(words));
    ProcessBuilder launch = new ProcessBuilder(command).directory(rig.file("").toFile());
    launch.environment().put("SLUICE_AUTHORITY", authority().toString());
    rig.run("trust", launch);
  }
}
