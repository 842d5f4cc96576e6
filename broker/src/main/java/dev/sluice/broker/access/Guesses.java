package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.readings.Values;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Checks passwords, and slows whoever guesses at one. People choose them and their hash is quick,
 * whereas a token is 256 random bits and needs no such guard. Any thread may use it.
 *
 * <p>Each user has a ration of wrong passwords for each host, so a guesser elsewhere locks no
 * device out. The same wrong password again is no new guess, so neither does a device that was left
 * with an old one, among others of its name behind one router.
 */
final class Guesses {
  static final int BURST = 30;
  static final Duration INTERVAL = Duration.ofSeconds(5);

  /** Past this many rations, or wrong passwords, the one that was met longest ago is forgotten. */
  private static final int MAX_REMEMBERED = 4096;

  private record Guesser(String user, String host) {}

  private final InstantSource clock;
  private final Map<Guesser, Ration> rations = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Long, Boolean> knownWrong = new LinkedHashMap<>(16, 0.75f, true);

  Guesses(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * Returns whether a proof has an account's password.
   *
   * @throws Denied without looking, if its host has guessed wrong too often
   */
  boolean isRight(Proof proof, Account account) throws Denied {
    Guesser guesser = new Guesser(account.name(), proof.host);
    if (!mayGuess(guesser)) {
      throw new Denied(
          "too many wrong passwords have come from this address; try again in %d seconds"
              .formatted(INTERVAL.toSeconds()));
    }
    boolean right = Secrets.isPassword(proof.secret, account.hash());
    if (!right) {
      onWrong(guesser, fingerprint(proof, account));
    }
    return right;
  }

  private synchronized boolean mayGuess(Guesser guesser) {
    Ration ration = rations.get(guesser);
    return ration == null || ration.hasToken(nowNanos());
  }

  private synchronized void onWrong(Guesser guesser, long guess) {
    if (knownWrong.put(guess, true) == null) {
      long now = nowNanos();
      rations.computeIfAbsent(guesser, unknown -> new Ration(BURST, INTERVAL, now)).take(now);
      trim(knownWrong);
      trim(rations);
    }
  }

  private long nowNanos() {
    return Values.epochNanos(clock.instant());
  }

  private static long fingerprint(Proof proof, Account account) {
    MessageDigest digest = Digests.sha256();
    digest.update(account.hash().getBytes(UTF_8));
    return ByteBuffer.wrap(digest.digest(proof.secret)).getLong();
  }

  private static void trim(Map<?, ?> eldestFirst) {
    if (eldestFirst.size() > MAX_REMEMBERED) {
      eldestFirst.remove(eldestFirst.keySet().iterator().next());
    }
  }
}
