package dev.sluice.predicate.query;

import dev.sluice.predicate.query.Expr.Literal;
import dev.sluice.predicate.query.Expr.TimeText;
import dev.sluice.predicate.scalar.Cell;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.predicate.scalar.Truth;
import dev.sluice.readings.Kind;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The list after IN. Its constants are hashed, so a test costs the same at any length. */
public final class Members {
  private static final int KINDS = Kind.values().length;

  private final List<Expr> items;
  private final List<Expr> computed;

  // Both are computed on first use: the hash when the parser has bounded the items' depth, and the
  // table never, if an index answers for the list. A race is harmless.
  private int hash;
  private @Nullable Table table;

  private Members(List<Expr> items) {
    this.items = items;
    List<Expr> rest = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Expr item = items.get(i);
      if (!(item instanceof Literal || item instanceof TimeText)) {
        rest.add(item);
      }
    }
    computed = List.copyOf(rest);
  }

  /** Returns a list of one or more members. */
  public static Members of(List<? extends Expr> items) {
    return new Members(List.copyOf(items));
  }

  /** Returns the members, in order. */
  public List<Expr> items() {
    return items;
  }

  /** Returns the members that are not constants, which {@link #test} leaves to its caller. */
  public List<Expr> computed() {
    return computed;
  }

  /** Returns the OR of the value's equality with each constant. */
  public Truth test(Cell value) {
    Table known = table;
    if (known == null) {
      known = new Table(items);
      table = known;
    }
    return known.test(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Members members
        && hashCode() == members.hashCode()
        && items.equals(members.items);
  }

  @Override
  public int hashCode() {
    int known = hash;
    if (known == 0) {
      known = items.hashCode();
      hash = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return items.toString();
  }

  /** The constants, hashed. Its fields are final, so that any thread sees it whole. */
  private static final class Table {
    private final Set<String> texts = new HashSet<>();
    private final @Nullable LongOpenHashSet[] wordsByKind = new LongOpenHashSet[KINDS];

    // The kinds that compare with every constant. For any other, a miss is unknown.
    private final int decidedKinds;

    Table(List<Expr> items) {
      int decided = -1;
      Cell cell = new Cell();
      for (Expr item : items) {
        if (item instanceof Literal literal) {
          cell.setValue(literal.value());
          add(cell);
          decided &= Order.comparableKinds(cell.kind());
        } else if (item instanceof TimeText time) {
          texts.add(time.text());
          cell.setWord(Kind.TIME, time.epochNanos());
          add(cell);
          decided &= Kind.TEXT.bit() | Kind.TIME.bit();
        }
      }
      decidedKinds = decided;
    }

    Truth test(Cell value) {
      boolean found;
      if (value.kind() == Kind.TEXT) {
        found = texts.contains(value.text());
      } else {
        LongOpenHashSet words = wordsByKind[slot(value)];
        found = words != null && words.contains(key(value));
      }
      return found || (decidedKinds & value.kind().bit()) != 0 ? Truth.of(found) : Truth.UNKNOWN;
    }

    private void add(Cell constant) {
      if (constant.kind() == Kind.TEXT) {
        texts.add(constant.text());
      } else if (!constant.isNull()) {
        LongOpenHashSet words = wordsByKind[slot(constant)];
        if (words == null) {
          words = new LongOpenHashSet(2);
          wordsByKind[slot(constant)] = words;
        }
        words.add(key(constant));
      }
    }

    /** Files a whole double as the integer it equals. */
    private static int slot(Cell cell) {
      return (cell.isWhole() ? Kind.INTEGER : cell.kind()).code();
    }

    private static long key(Cell cell) {
      return cell.isWhole() ? cell.whole() : cell.word();
    }
  }
}
