package dev.sluice.broker.http.publish;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.access.Digests;
import dev.sluice.broker.http.server.Body;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.formats.input.Gzip;
import dev.sluice.formats.output.JsonValues;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * An idempotency key, as two publishers of the log, which stores each of a publisher's numbered
 * batches once, in one write with its number.
 *
 * <p>The batches go under an id made from the key and the whole body. The same body is always cut
 * into the same batches, so a retry stores just those that are missing; and another body has
 * another id, so it can never be taken for a retry. To tell its sender of the mistake, an empty
 * batch under an id made from the key alone marks the key as used.
 *
 * @param claim the id made from the key alone
 * @param content the id made from the key and the body
 */
record Key(long claim, long content) {
  /** How long a key is remembered, at least. */
  static final Duration LIFETIME = Duration.ofHours(24);

  /** Returns what sets one key apart from all others: no two callers or streams share one. */
  static List<String> scope(Caller caller, Order order) {
    return List.of(caller.principal().name(), order.stream(), requireNonNull(order.key()));
  }

  /**
   * Hashes a body, unpacked, since gzip stamps each packing with its time.
   *
   * @param reading all else that decides how the body is read
   */
  static Key of(List<String> scope, List<String> reading, Body body) throws IOException {
    MessageDigest digest = digestOf(scope);
    long claim = idOf(digest);
    digest = digestOf(Stream.concat(scope.stream(), reading.stream()).toList());
    try (InputStream raw = body.open()) {
      new DigestInputStream(Gzip.unpack(raw), digest).transferTo(OutputStream.nullOutputStream());
    }
    return new Key(claim, idOf(digest));
  }

  private static MessageDigest digestOf(List<String> texts) {
    MessageDigest digest = Digests.sha256();
    digest.update(JsonValues.bytes(texts));
    return digest;
  }

  private static long idOf(MessageDigest digest) {
    return ByteBuffer.wrap(digest.digest()).getLong();
  }
}
