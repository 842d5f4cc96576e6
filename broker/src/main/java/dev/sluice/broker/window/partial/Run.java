package dev.sluice.broker.window.partial;

import dev.sluice.broker.log.Store;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.proto.BatchCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Groups in their order, as encoded pages. Those are held in memory until the run is moved to disk;
 * from then on memory holds only where each page starts.
 */
final class Run {
  /** Of groups in memory. A merge holds a page of every run. */
  private static final long PAGE_BYTES = 128 << 10;

  private static final int INDEXED_KEY_BYTES = 48;
  private static final int HELD_PAGE_OVERHEAD_BYTES = 160;

  private final Layout layout;
  private final List<Group> pageStarts = new ArrayList<>();
  private final List<byte[]> heldPages = new ArrayList<>();
  private Scratch.@Nullable Space space;
  private long lastPane = Ranges.FIRST;
  private long bytes;

  Run(Layout layout) {
    this.layout = layout;
  }

  /** Appends all that a cursor has, which follows all that the run has. */
  void fill(Cursor groups) throws IOException {
    while (groups.peek() != null) {
      List<Group> page = groups.take(PAGE_BYTES);
      byte[] encoded = BatchCodec.encode(layout.page(page));
      if (space == null) {
        heldPages.add(encoded);
      } else {
        space.write(List.of(new Store.Change(keyOf(pageStarts.size()), encoded)));
      }
      pageStarts.add(page.get(0).cut(INDEXED_KEY_BYTES));
      lastPane = page.get(page.size() - 1).pane();
      bytes += encoded.length;
    }
  }

  /** Keeps its pages on disk from now on. */
  void moveTo(Scratch scratch) throws IOException {
    if (space == null) {
      space = scratch.newSpace();
      for (int page = 0; page < heldPages.size(); page++) {
        space.write(List.of(new Store.Change(keyOf(page), heldPages.get(page))));
      }
      heldPages.clear();
    }
  }

  boolean isHeld() {
    return space == null;
  }

  long lastPane() {
    return lastPane;
  }

  /** Returns the size of its pages, wherever they are. */
  long bytes() {
    return bytes;
  }

  long heldBytes() {
    return isHeld() ? bytes + (long) HELD_PAGE_OVERHEAD_BYTES * heldPages.size() : 0;
  }

  long diskBytes() {
    return isHeld() ? 0 : bytes;
  }

  void close() {
    if (space != null) {
      space.close();
    }
  }

  private List<Group> groupsOf(int page) throws IOException {
    byte[] encoded = space == null ? heldPages.get(page) : space.get(keyOf(page));
    if (encoded == null) {
      throw new IOException("a page is missing from the scratch space");
    }
    return layout.groups(BatchCodec.decode(encoded, 0, encoded.length, f -> true, false), layout);
  }

  private static byte[] keyOf(int page) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(page).array();
  }

  /** Returns a cursor over the panes from {@code from} up to {@code to}. */
  Reader read(long from, long to) throws IOException {
    Reader reader = new Reader(to);
    reader.seek(Group.probe(from));
    return reader;
  }

  /** Returns a cursor that has read nothing yet. */
  Reader reader() {
    return new Reader(Ranges.NONE);
  }

  /** A cursor that can leap forward. */
  final class Reader implements Cursor {
    private final long toPane;
    private List<Group> groups = List.of();
    private int row;
    private int nextPage;

    private Reader(long toPane) {
      this.toPane = toPane;
    }

    /** Passes the groups that precede one, reading only the pages that may hold it. */
    void seek(Group target) throws IOException {
      if (target.pane() > lastPane) {
        skipTo(pageStarts.size());
        return;
      }
      // Starts are cut short, so only one that is strictly less proves that its page starts
      // earlier.
      Group cut = target.cut(INDEXED_KEY_BYTES);
      int page = Collections.binarySearch(pageStarts, cut, (a, b) -> a.compareTo(b) < 0 ? -1 : 1);
      if (-page - 2 >= nextPage) {
        skipTo(-page - 2);
      }
      for (Group next = peek(); next != null && next.compareTo(target) < 0; next = peek()) {
        advance();
      }
    }

    private void skipTo(int page) {
      groups = List.of();
      row = 0;
      nextPage = page;
    }

    @Override
    public @Nullable Group peek() throws IOException {
      if (row == groups.size()) {
        if (nextPage == pageStarts.size() || pageStarts.get(nextPage).pane() >= toPane) {
          return null;
        }
        groups = groupsOf(nextPage++);
        row = 0;
      }
      Group group = groups.get(row);
      return group.pane() < toPane ? group : null;
    }

    @Override
    public void advance() {
      row++;
    }
  }
}
