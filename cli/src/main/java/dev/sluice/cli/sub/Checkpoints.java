package dev.sluice.cli.sub;

import dev.sluice.cli.shell.Console;
import dev.sluice.client.Cursor;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides when the cursor of the rows handed over goes to its file, if there is one. */
final class Checkpoints {
  private final @Nullable CursorFile file;
  private final Console console;
  private final long intervalNanos;
  private @Nullable Cursor reached;
  private @Nullable Cursor saved;
  private long savedAtNanos;

  Checkpoints(@Nullable CursorFile file, Duration interval, Console console) {
    this.file = file;
    this.console = console;
    this.intervalNanos = interval.toNanos();
  }

  /** Notes that every row before a cursor has been handed over. */
  synchronized void reach(Cursor cursor) {
    reached = cursor;
  }

  /** Notes where the subscription began, unless it is known to have got further. */
  synchronized void begin(Cursor cursor) {
    if (reached == null) {
      reached = cursor;
    }
  }

  synchronized void saveIfDue() throws IOException {
    if (saved == null || System.nanoTime() - savedAtNanos >= intervalNanos) {
      save();
    }
  }

  synchronized void save() throws IOException {
    if (file != null && reached != null && !reached.equals(saved)) {
      // Else a power cut could keep the cursor, and lose rows that it has passed.
      console.syncOut();
      file.save(reached);
      saved = reached;
      savedAtNanos = System.nanoTime();
    }
  }
}
