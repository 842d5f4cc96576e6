package dev.sluice.broker.join;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.sluice.proto.wire.JoinState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which pairs a subscriber has had: a {@link Progress} for each left origin with each right one.
 * Stored, it takes a position for each origin, and more only for those that are not level.
 */
final class Ledger {
  /** The most pairs of origins. */
  static final int MAX_ENTRIES = 1 << 16;

  /** "JN", then the version. */
  private static final int FORMAT = 0x4A4E0001;

  private record Key(long left, long right) {}

  private final Map<Key, Progress> entries = new LinkedHashMap<>();

  /** Reads a stored one, adding the rows that were had since; empty if the bytes are not one. */
  static Optional<Ledger> read(ByteString bytes, long rowsHad) {
    try {
      JoinState state = JoinState.parseFrom(bytes);
      boolean isSound =
          state.getFormat() == FORMAT
              && (long) state.getLeftCount() * state.getRightCount() <= MAX_ENTRIES
              && rowsHad >= 0
              && state.getLagsList().stream()
                  .allMatch(lag -> lag.getRowsHad() + rowsHad >= rowsHad);
      return isSound ? Optional.of(of(state, rowsHad)) : Optional.empty();
    } catch (InvalidProtocolBufferException | IndexOutOfBoundsException e) {
      return Optional.empty();
    }
  }

  private static Ledger of(JoinState state, long rowsHad) {
    Ledger ledger = new Ledger();
    for (JoinState.Mark left : state.getLeftList()) {
      for (JoinState.Mark right : state.getRightList()) {
        ledger.get(left.getOrigin(), right.getOrigin(), left.getPosition(), right.getPosition());
      }
    }
    for (JoinState.Lag lag : state.getLagsList()) {
      JoinState.Mark left = state.getLeft(lag.getLeft());
      JoinState.Mark right = state.getRight(lag.getRight());
      Progress progress =
          new Progress(
              left.getPosition() - lag.getLeftBehind(), right.getPosition() - lag.getRightBehind());
      progress.resume(
          lag.getRightDrives(),
          lag.getRowsHad() + (lag.getEmitting() ? rowsHad : 0),
          lag.getUntil());
      ledger.entries.put(new Key(left.getOrigin(), right.getOrigin()), progress);
    }
    return ledger;
  }

  /** Returns the progress of two origins, which if new begins at these positions. */
  Progress get(long left, long right, long leftStart, long rightStart) {
    return entries.computeIfAbsent(
        new Key(left, right), key -> new Progress(leftStart, rightStart));
  }

  /** An origin's log holds nothing that was seen of it past a position. */
  void clamp(long origin, long position) {
    entries.forEach(
        (key, progress) ->
            progress.clamp(
                key.left == origin ? position : Long.MAX_VALUE,
                key.right == origin ? position : Long.MAX_VALUE));
  }

  /** Forgets the rows that were counted, which a query that has been edited would not repeat. */
  void forgetCounts() {
    entries.values().forEach(Progress::forgetCount);
  }

  /** Returns, by origin, the furthest position that it refers to. */
  Map<Long, Long> positions() {
    Map<Long, Long> positions = new HashMap<>();
    entries.forEach(
        (key, progress) -> {
          positions.merge(key.left, progress.furthest(false), Math::max);
          positions.merge(key.right, progress.furthest(true), Math::max);
        });
    return positions;
  }

  /** Returns the stored form. The rows that follow it belong to {@code emitting}, if given. */
  ByteString write(@Nullable Progress emitting) {
    Map<Long, Long> lefts = new TreeMap<>();
    Map<Long, Long> rights = new TreeMap<>();
    entries.forEach(
        (key, progress) -> {
          lefts.merge(key.left, progress.position(false), Math::max);
          rights.merge(key.right, progress.position(true), Math::max);
        });
    JoinState.Builder state = JoinState.newBuilder().setFormat(FORMAT);
    state.addAllLeft(marks(lefts)).addAllRight(marks(rights));
    for (int i = 0; i < lefts.size(); i++) {
      for (int j = 0; j < rights.size(); j++) {
        addLag(state, i, j, emitting);
      }
    }
    return state.build().toByteString();
  }

  private void addLag(JoinState.Builder state, int i, int j, @Nullable Progress emitting) {
    JoinState.Mark left = state.getLeft(i);
    JoinState.Mark right = state.getRight(j);
    // Two origins that have never been placed together have had no pairs.
    Progress progress = get(left.getOrigin(), right.getOrigin(), 0, 0);
    long leftBehind = left.getPosition() - progress.position(false);
    long rightBehind = right.getPosition() - progress.position(true);
    if (leftBehind > 0 || rightBehind > 0 || progress.isMidway()) {
      state
          .addLagsBuilder()
          .setLeft(i)
          .setRight(j)
          .setLeftBehind(leftBehind)
          .setRightBehind(rightBehind)
          .setRowsHad(progress.rowsHad())
          .setRightDrives(progress.rightDrives())
          .setUntil(progress.until())
          .setEmitting(progress.equals(emitting));
    }
  }

  private static List<JoinState.Mark> marks(Map<Long, Long> positions) {
    List<JoinState.Mark> marks = new ArrayList<>();
    positions.forEach(
        (origin, at) ->
            marks.add(JoinState.Mark.newBuilder().setOrigin(origin).setPosition(at).build()));
    return marks;
  }
}
