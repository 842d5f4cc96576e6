package dev.sluice.broker.access;

import com.google.protobuf.ByteString;
import dev.sluice.proto.tls.Claims;
import java.math.BigInteger;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets clients in, alike for every front door, and says when one must be put out again. Any thread
 * may use it. Listeners are called on whichever thread brought the news, and must not wait.
 */
public final class Gate {
  private static final Principal ANONYMOUS =
      new Principal(
          "(anonymous)",
          List.of(Grant.of(Grant.Action.PUBLISH, "#"), Grant.of(Grant.Action.SUBSCRIBE, "#")),
          true,
          null,
          Optional::empty);

  private final InstantSource clock;
  private final Register register;
  private final Function<ByteString, Optional<Revocation>> verifier;
  private final Map<BigInteger, Revocation> revoked =
      Collections.synchronizedMap(new LinkedHashMap<>());
  private final List<Consumer<Revocation>> listeners = new CopyOnWriteArrayList<>();
  private final Set<Watch> watches = Collections.synchronizedSet(new LinkedHashSet<>());
  private volatile Identity.@Nullable Broker self;
  private volatile Runnable refresh = () -> {};
  private volatile Instant authorityEnds = Instant.MAX;

  private Gate(
      Identity.@Nullable Broker self,
      InstantSource clock,
      Function<ByteString, Optional<Revocation>> verifier) {
    this.self = self;
    this.clock = clock;
    this.register = new Register(clock);
    this.verifier = verifier;
  }

  /** Makes the gate of a broker without credentials. It lets everyone do everything. */
  public static Gate open() {
    return new Gate(null, () -> Instant.EPOCH, signed -> Optional.empty());
  }

  /**
   * Makes the gate of a broker with credentials.
   *
   * @param clock the time by which it judges certificates
   * @param verifier reads a revocation, if the authority has signed it
   */
  public static Gate guarded(
      Identity.Broker self,
      InstantSource clock,
      Function<ByteString, Optional<Revocation>> verifier) {
    return new Gate(self, clock, verifier);
  }

  /** Returns whether the broker has credentials. */
  public boolean isGuarded() {
    return self != null;
  }

  /** Returns what this broker's own certificate says now, if it has one. */
  public Optional<Identity.Broker> self() {
    return Optional.ofNullable(self);
  }

  /** Returns when the authority's own certificate expires. */
  public Instant authorityEnds() {
    return authorityEnds;
  }

  /** Takes this broker's latest certificate, which has the name and the role of the first. */
  public void renew(Identity.Broker renewed, Instant authorityEnds) {
    self = renewed;
    this.authorityEnds = authorityEnds;
  }

  /**
   * Names what brings it up to date before each client, so that a change holds from the moment that
   * it is made.
   */
  public void setRefresh(Runnable refresh) {
    this.refresh = refresh;
  }

  /** Takes up whatever has changed. {@link #admit} does so by itself. */
  public void refresh() {
    refresh.run();
  }

  /** Returns the time by which it judges certificates. */
  public Instant now() {
    return clock.instant();
  }

  /** Replaces all accounts, and puts out the clients of those that have changed or gone. */
  public void setAccounts(List<Account> all) {
    register.set(all);
    review();
  }

  /** Lets a client in. Whoever keeps its connection open must also {@link #watch} it. */
  public Principal admit(Proof proof) throws Denied {
    Identity.Broker here = self;
    if (here == null) {
      return Principal.UNRESTRICTED;
    } else if (proof.entrance == Entrance.ANONYMOUS) {
      return ANONYMOUS;
    }
    refresh();
    return proof.identity == null
        ? register.admit(proof, here.name())
        : admit(proof.identity, here);
  }

  private Principal admit(Identity identity, Identity.Broker here) throws Denied {
    Optional<String> fault = fault(identity);
    if (!(identity instanceof Identity.Client client)) {
      throw new Denied(
          "a broker's certificate lets no client in; 'sluice trust certificate' makes one that does");
    } else if (fault.isPresent()) {
      throw new Denied(fault.get());
    } else if (!Claims.isMeant(client.brokers(), here.name(), here.backbone())) {
      throw new Denied(
          "the certificate of '%s' is good at %s, not at '%s'; --at names where"
              .formatted(client.name(), Claims.describe(client.brokers()), here.name()));
    }
    Credential credential = new Credential.OfCertificate(client.serial(), client.notAfter());
    return new Principal(client.name(), client.grants(), false, credential, () -> fault(client));
  }

  /** Returns whether what let a client in, perhaps in an earlier run, would do so now. */
  public boolean holds(Credential credential) {
    if (credential instanceof Credential.OfCertificate certificate) {
      return !revoked.containsKey(certificate.serial()) && !now().isAfter(certificate.notAfter());
    }
    return !isGuarded() || register.holds(credential);
  }

  /** Returns why a certificate no longer holds, if it does not. */
  public Optional<String> fault(Identity identity) {

    if (revoked.containsKey(identity.serial())) {
      return Optional.of(
          "the certificate of '%s' has been revoked; 'sluice trust' makes a new one"
              .formatted(identity.name()));
    } else if (clock.instant().isAfter(identity.notAfter())) {
      return Optional.of(
          "the certificate of '%s' expired at %s, and this broker's clock shows the year %d; 'sluice trust' makes a new one"
              .formatted(
                  identity.name(),
                  identity.notAfter(),
                  clock.instant().atOffset(ZoneOffset.UTC).getYear()));
    }
    return Optional.empty();
  }

  /** Applies a revocation, and returns it; or nothing, if the authority has not signed it. */
  public Optional<Revocation> learn(ByteString signed) {
    Optional<Revocation> verified = verifier.apply(signed);
    if (verified.isPresent()
        && revoked.putIfAbsent(verified.get().serial(), verified.get()) == null) {
      listeners.forEach(listener -> listener.accept(verified.get()));
      review();
    }
    return verified;
  }

  /** Returns the revocations that are known, in the order that they came. */
  public List<Revocation> revocations() {
    return List.copyOf(revoked.values());
  }

  /** Names one more listener for each revocation that is new from now on. */
  public void onRevocation(Consumer<Revocation> listener) {
    listeners.add(listener);
  }

  /** Tells once, perhaps before this returns, why a client must be put out. */
  public Watch watch(Principal principal, Consumer<String> onEnded) {
    return new Watch(principal::fault, onEnded).start();
  }

  /** Tells once, perhaps before this returns, why a certificate no longer holds. */
  public Watch watch(Identity identity, Consumer<String> onEnded) {
    return new Watch(() -> fault(identity), onEnded).start();
  }

  /** Looks at all that is watched. Time alone ends a certificate, so call it now and then. */
  public void review() {
    List.copyOf(watches).forEach(Watch::check);
  }

  /** One connection's interest in its credential. Close it when the connection ends. */
  public final class Watch implements AutoCloseable {
    private final Supplier<Optional<String>> fault;
    private final Consumer<String> onEnded;

    private Watch(Supplier<Optional<String>> fault, Consumer<String> onEnded) {
      this.fault = fault;
      this.onEnded = onEnded;
    }

    // Listed first and checked second, so that no revocation slips between the two.
    private Watch start() {
      if (isGuarded()) {
        watches.add(this);
        check();
      }
      return this;
    }

    private void check() {
      fault.get().filter(reason -> watches.remove(this)).ifPresent(onEnded);
    }

    @Override
    public void close() {
      watches.remove(this);
    }
  }
}
