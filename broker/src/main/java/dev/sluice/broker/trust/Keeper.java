package dev.sluice.broker.trust;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.edge.Build;
import dev.sluice.readings.Values;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a running broker in step with its folder of credentials. It looks each second, which also
 * works for mounts that tell of no changes, and before each client is let in. A file that will not
 * do is reported, and what was read before it stays in force.
 */
public final class Keeper implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(Keeper.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Instant BUILT = Values.instant(Build.TIME_NANOS);

  private interface Reload {
    void run() throws BadCredentials;
  }

  private final Credentials credentials;
  private final Consumer<Credentials.Keys> onKeys;
  private final X509Certificate authority;
  private final Gate gate;
  private final Map<String, String> stamps = new HashMap<>();
  private final Set<ByteString> seen = new HashSet<>();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("sluice-keeper", true));

  /** The time that is known to have come, whatever the system's clock shows. */
  private volatile Instant floor = BUILT;

  /**
   * Reads the folder for the first time.
   *
   * @param name the broker's, which must be its certificate's
   * @param onKeys takes the keys now, and whenever they are renewed
   */
  public Keeper(Credentials credentials, String name, Consumer<Credentials.Keys> onKeys)
      throws BadCredentials {
    this.credentials = credentials;
    this.onKeys = onKeys;
    List.of(Credentials.BROKER, Credentials.CLIENTS, Credentials.REVOKED).forEach(this::hasChanged);
    Credentials.Keys keys = credentials.keys();
    if (!keys.identity().name().equals(name)) {
      throw new BadCredentials(
          "the credentials in %s are those of '%s', not of '%s'; leave out --name"
              .formatted(credentials.folder(), keys.identity().name(), name));
    }
    authority = keys.authority().get(0);
    gate =
        Gate.guarded(keys.identity(), this::now, signed -> Revocations.verify(signed, authority));
    use(keys);
    loadAccounts();
    loadRevocations();
  }

  /** Returns the gate, which follows the folder once this has started. */
  public Gate gate() {
    return gate;
  }

  /** Starts to watch the folder, and the clock of arrivals, which is read on the loop. */
  public void start(Executor loop, LongSupplier arrivalNanos) {
    Runnable raiseFloor =
        () -> floor = Values.instant(Math.max(Build.TIME_NANOS, arrivalNanos.getAsLong()));
    loop.execute(raiseFloor);
    Runnable look =
        () -> {
          loop.execute(raiseFloor);
          reloadIfChanged(Credentials.BROKER, this::loadKeys);
          refresh();
          gate.review();
        };
    gate.setRefresh(this::refresh);
    long millis = INTERVAL.toMillis();
    var unused = thread.scheduleWithFixedDelay(look, millis, millis, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  /**
   * A clock that was once set decades ahead leaves the floor there for good, where no certificate
   * could ever hold again. So a floor past this broker's own gives way to a clock that is set.
   */
  private Instant now() {
    Instant system = Instant.now();
    boolean isWild = system.isAfter(BUILT) && floor.isAfter(gate.self().orElseThrow().notAfter());
    return isWild || system.isAfter(floor) ? system : floor;
  }

  private void refresh() {
    reloadIfChanged(Credentials.CLIENTS, this::loadAccounts);
    reloadIfChanged(Credentials.REVOKED, this::loadRevocations);
  }

  private synchronized void reloadIfChanged(String file, Reload reload) {
    try {
      if (hasChanged(file)) {
        reload.run();
        LOGGER.info("Reloaded {}", credentials.folder().resolve(file));
      }
    } catch (BadCredentials e) {
      LOGGER.warn(
          "Kept the earlier credentials: {}. Mend that file, and it is read again", e.getMessage());
    } catch (RuntimeException e) {
      LOGGER.error(
          "Could not reload {}, through a fault in Sluice. Please report it",
          credentials.folder().resolve(file),
          e);
    }
  }

  private boolean hasChanged(String file) {
    String stamp;
    try {
      BasicFileAttributes now =
          Files.readAttributes(credentials.folder().resolve(file), BasicFileAttributes.class);
      // A file that has just been given to this user has changed in nothing else.
      boolean readable = Files.isReadable(credentials.folder().resolve(file));
      stamp = now.fileKey() + " " + now.size() + " " + now.lastModifiedTime() + " " + readable;
    } catch (IOException absent) {
      stamp = "";
    }
    return !stamp.equals(stamps.put(file, stamp));
  }

  private void loadKeys() throws BadCredentials {
    Credentials.Keys keys = credentials.keys();
    Identity.Broker self = gate.self().orElseThrow();
    if (!keys.authority().get(0).getPublicKey().equals(authority.getPublicKey())
        || !keys.identity().name().equals(self.name())
        || keys.identity().backbone() != self.backbone()) {
      throw new BadCredentials("another authority, name or role takes a restart");
    }
    use(keys);
  }

  private void use(Credentials.Keys keys) {
    Optional<String> fault = gate.fault(keys.identity());
    if (fault.isPresent()) {
      // A site keeps storing even so: its devices may be on a plain port.
      LOGGER.warn("Other brokers will refuse this one: {}", fault.get());
    }
    onKeys.accept(keys);
    gate.renew(keys.identity(), keys.authority().get(0).getNotAfter().toInstant());
  }

  private void loadAccounts() throws BadCredentials {
    gate.setAccounts(credentials.accounts());
  }

  private void loadRevocations() throws BadCredentials {
    for (ByteString signed : credentials.revocations()) {
      if (seen.add(signed) && gate.learn(signed).isEmpty()) {
        LOGGER.warn(
            "{} holds a revocation that is not this authority's; it is ignored",
            credentials.folder().resolve(Credentials.REVOKED));
      }
    }
  }
}
