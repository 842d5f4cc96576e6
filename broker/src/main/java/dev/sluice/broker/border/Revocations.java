package dev.sluice.broker.border;

import com.dynatrace.hash4j.hashing.Hashing;
import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Revocation;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.RevocationDigest;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Has every broker hold every revocation, on disk. The {@link Gate} checks and enforces them.
 *
 * <p>The set only grows, and only by what the authority has signed, so there is nothing to undo and
 * no order to agree on. A new one is flooded at once. A link opens with a digest each way, so a
 * site that was cut off hears of the rest when it is back.
 */
final class Revocations {
  /** What a neighbour's revocation turned out to be. */
  enum Verdict {
    SOUND,
    /** A known one in other bytes, which cost a check of the signature for nothing. */
    REWORDED,
    FORGED
  }

  /** A value is the signed revocation, as X.509 encodes it. The number is the format's version. */
  private static final String KEY_PREFIX = "revocation/1/";

  private final Context context;
  private final Gate gate;
  private final Topology topology;
  private final Log log;
  private final Map<Long, Revocation> byDigest = new LinkedHashMap<>();
  private final Set<ByteString> verified = new HashSet<>();
  private final Set<Link> links = new LinkedHashSet<>();

  Revocations(Context context, Topology topology, Log log) {
    this.context = context;
    this.gate = context.gate();
    this.topology = topology;
    this.log = log;
    for (byte[] signed : log.remembered(KEY_PREFIX).values()) {
      gate.learn(ByteString.copyFrom(signed)).ifPresent(this::hold);
    }
    gate.onRevocation(revocation -> context.loop().execute(() -> take(revocation)));
    gate.revocations().forEach(this::take);
  }

  void onLinkUp(Link link) {
    if (gate.isGuarded()) {
      link.send(
          Frame.newBuilder()
              .setRevocationDigest(RevocationDigest.newBuilder().addAllSerials(byDigest.keySet())));
    }
  }

  void onLinkDown(Link link) {
    links.remove(link);
  }

  void onDigest(Link link, RevocationDigest digest) {
    Map<Long, Revocation> lacking = new LinkedHashMap<>(byDigest);
    digest.getSerialsList().forEach(lacking::remove);
    lacking.values().forEach(revocation -> tell(link, revocation));
    links.add(link);
  }

  /** Takes a neighbour's revocation, if the authority has signed it. */
  Verdict learn(ByteString signed) {
    if (verified.contains(signed)) {
      return Verdict.SOUND;
    }
    return gate.learn(signed)
        .map(each -> byDigest.containsKey(digestOf(each)) ? Verdict.REWORDED : Verdict.SOUND)
        .orElse(Verdict.FORGED);
  }

  private void take(Revocation revocation) {
    if (byDigest.containsKey(digestOf(revocation))) {
      return;
    }
    String serial = revocation.serial().toString(16);
    log.remember(KEY_PREFIX + serial, revocation.signed().toByteArray());
    hold(revocation);
    links.forEach(link -> tell(link, revocation));
    String message = "A certificate of '" + revocation.name() + "' has been revoked";
    context.report(
        new Event(Event.Kind.CERTIFICATE_REVOKED, revocation.name(), message)
            .with("serial", serial));
  }

  private void hold(Revocation revocation) {
    byDigest.put(digestOf(revocation), revocation);
    verified.add(revocation.signed());
    topology.setRevoked(Site.serialOf(revocation.serial()));
  }

  private static void tell(Link link, Revocation revocation) {
    link.send(Frame.newBuilder().setRevocation(revocation.signed()));
  }

  private static long digestOf(Revocation revocation) {
    return Hashing.xxh3_64().hashBytesToLong(revocation.serial().toByteArray());
  }
}
