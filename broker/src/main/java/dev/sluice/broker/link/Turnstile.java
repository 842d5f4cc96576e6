package dev.sluice.broker.link;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Loop;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Senders that wait for room, in the order in which they came. They are called a few at a time, for
 * as long as the room lasts, so a little room costs little however many wait. One that is called
 * too late keeps its place.
 *
 * <p>A sender is known by what wakes it, which must only queue its work on the loop.
 */
final class Turnstile {
  private static final int CALLED_AT_ONCE = 16;
  private static final int CALLS_PER_REPLAY_CALL = 4;

  private final BooleanSupplier hasRoom;
  private final Chore next;
  private final Set<Runnable> live = new LinkedHashSet<>();
  private final Set<Runnable> replays = new LinkedHashSet<>();

  /** Those of the last call that have not asked again. */
  private final Set<Runnable> called = new HashSet<>();

  private boolean calling;
  private int calls;

  Turnstile(Loop loop, BooleanSupplier hasRoom) {
    this.hasRoom = hasRoom;
    this.next = new Chore(loop, this::afterCall);
  }

  /** Returns whether there is room. If not, {@code wake} runs when its turn has come. */
  boolean admits(Runnable wake, boolean isLive) {
    called.remove(wake);
    if (hasRoom.getAsBoolean()) {
      leave(wake);
      return true;
    }
    (isLive ? live : replays).add(wake);
    return false;
  }

  /** There may be room again. */
  void onRoom() {
    if (calling || (live.isEmpty() && replays.isEmpty()) || !hasRoom.getAsBoolean()) {
      return;
    }
    calling = true;
    // Replay yields to live traffic, but goes first now and then.
    boolean replayFirst = ++calls % CALLS_PER_REPLAY_CALL == 0;
    if (call(replayFirst ? replays : live)) {
      call(replayFirst ? live : replays);
    }
    next.soon();
  }

  /** Wakes the first of a line, and returns whether that was all of it. */
  private boolean call(Set<Runnable> line) {
    List<Runnable> first = line.stream().limit(CALLED_AT_ONCE).toList();
    called.addAll(first);
    first.forEach(Runnable::run);
    return first.size() == line.size();
  }

  /** Those called have had their turn, and any that did not ask have no more to send. */
  private void afterCall() {
    called.forEach(this::leave);
    called.clear();
    calling = false;
    onRoom();
  }

  /** Takes a sender out of line. */
  void leave(Runnable wake) {
    live.remove(wake);
    replays.remove(wake);
  }
}
