package dev.sluice.predicate.query;

import static dev.sluice.predicate.query.QueryException.shown;

import dev.sluice.predicate.grammar.SqlParser;
import dev.sluice.predicate.grammar.SqlParser.PathContext;
import dev.sluice.predicate.grammar.SqlParser.StepContext;
import dev.sluice.predicate.query.Expr.AnyElement;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * What names mean while one query is read: its stream, its paths, and whose {@code [*]} is whose.
 */
final class Scope {
  private record Wildcard(Path elements, Token at) {}

  private final Predicate<String> namesStream;
  private final List<String> sides;
  private final List<String> notices = new ArrayList<>();

  // The paths with [*] that no comparison has claimed yet, in the order read.
  private final List<Wildcard> unbound = new ArrayList<>();

  // The sources that are known to have no topics, by their aliases in a join, else by null.
  private final Map<@Nullable String, Source> plain = new HashMap<>();

  // The paths of bare names, so that all that is read in this scope shares one of each.
  private final Map<String, Path> bareNames = new HashMap<>();
  private Level level = Level.NO_WINDOW;
  private boolean bare;

  Scope(Predicate<String> namesStream) {
    this(namesStream, List.of());
  }

  private Scope(Predicate<String> namesStream, List<String> sides) {
    this.namesStream = namesStream;
    this.sides = sides;
  }

  /** Returns the scope of a condition that stands outside any query, such as a cover. */
  static Scope bare() {
    Scope scope = new Scope(name -> false);
    scope.bare = true;
    return scope;
  }

  /**
   * Returns whether a field beside a TIMESTAMP literal stays as it is. A query reads it as a time,
   * since files give times as text; a cover must be able to say "a field that holds a time".
   */
  boolean isBare() {
    return bare;
  }

  /** Returns the scope of a join, in which every path starts with a side's alias. */
  static Scope ofJoin(String left, Source leftSource, String right, Source rightSource) {
    Scope scope =
        new Scope(
            name -> name.equalsIgnoreCase(left) || name.equalsIgnoreCase(right),
            List.of(left, right));
    return scope.reading(left, leftSource).reading(right, rightSource);
  }

  /** Returns the scope of a query that has one source. */
  static Scope of(Source source, Predicate<String> namesStream) {
    return new Scope(namesStream).reading(null, source);
  }

  private Scope reading(@Nullable String side, Source source) {
    if (!source.hasTopics()) {
      plain.put(side, source);
    }
    return this;
  }

  /** Returns the alias of the join's side that a token names, as it was declared; else null. */
  @Nullable String side(Token name) {
    return sides.stream().filter(name(name)::equalsIgnoreCase).findFirst().orElse(null);
  }

  static String name(Token token) {
    return token.getType() == SqlParser.QUOTED || token.getType() == SqlParser.TEXT
        ? Quoting.unquote(token.getText())
        : token.getText();
  }

  boolean isStream(Token name) {
    return name.getType() != SqlParser.META && namesStream.test(name(name));
  }

  /** Forgets what was left by the last condition, or by a fault in it. */
  void reset() {
    notices.clear();
    unbound.clear();
  }

  void notice(String notice) {
    notices.add(notice);
  }

  List<String> notices() {
    return notices.size() <= 1 ? notices : notices.stream().distinct().toList();
  }

  Level level() {
    return level;
  }

  void setLevel(Level level) {
    this.level = level;
  }

  /** Returns what a name means at the present level: a path, a window's edge or an output. */
  Expr term(PathContext text) {
    boolean isBareName = text.getChildCount() == 1;
    Path path = isBareName ? bareNames.get(text.start.getText()) : null;
    if (path == null) {
      WindowEdge edge = isBareName ? WindowEdge.named(text.start.getText()) : null;
      if (edge != null) {
        level.requireGroups(text.start, edge.field());
        return edge;
      }
      path = path(text);
      if (isBareName) {
        bareNames.put(text.start.getText(), path);
      }
    }
    Expr output = level.aliases().apply(path);
    return output == null ? path : output;
  }

  Path path(PathContext text) {
    Token root = text.start;
    List<StepContext> rest = text.step();
    String side = null;
    if (!rest.isEmpty() && rest.get(0).DOT() != null && isStream(root)) {
      side = side(root);
      root = rest.get(0).stop;
      rest = rest.subList(1, rest.size());
    } else if (!sides.isEmpty()) {
      String name = shown(text.getText());
      throw new QueryException(
          root,
          "in a join, say which side has it: %s.%s or %s.%s"
              .formatted(Quoting.name(sides.get(0)), name, Quoting.name(sides.get(1)), name));
    }
    Path start = root.getType() == SqlParser.META ? meta(root, side) : field(root);
    if (root.getType() == SqlParser.META && !start.field().equals(Envelope.PAYLOAD)) {
      return inside(start, rest).on(side);
    } else if (rest.size() > Values.MAX_DEPTH) {
      throw new QueryException(
          root, "the path goes deeper than the " + Values.MAX_DEPTH + " levels a reading can have");
    }
    List<Path.Step> steps = new ArrayList<>(rest.size());
    rest.forEach(step -> steps.add(step(step)));
    Path path = Path.of(start.field(), steps).on(side);
    if (path.lastWildcard() >= 0) {
      unbound.add(new Wildcard(path.elements(), root));
    }
    return path;
  }

  private static Path field(Token token) {
    if (Envelope.has(name(token))) {
      throw new QueryException(token, "no field's name starts with U+FDD0");
    }
    return Path.of(name(token));
  }

  private Path meta(Token token, @Nullable String side) {
    String name = token.getText().toLowerCase(Locale.ROOT);
    return switch (name) {
      case "@time" -> Path.TIME;
      case "@origin" -> Path.ORIGIN;
      case "@id" -> Path.ID;
      case "@payload" -> Path.of(Envelope.PAYLOAD);
      case "@raw" -> Path.of(Envelope.RAW);
      default -> ofMessage(token, name, plain.get(side));
    };
  }

  /** Returns what only an MQTT message has. */
  private static Path ofMessage(Token token, String name, @Nullable Source plainSource) {
    if (!name.equals("@topic") && !name.startsWith("@" + Envelope.ATTRIBUTE_PREFIX)) {
      throw new QueryException(
          token,
          "there is no "
              + shown(token.getText())
              + "; use @time, @origin, @id, @topic or @payload, or double quotes for a field of that name");
    } else if (plainSource != null) {
      throw new QueryException(
          token,
          "%s comes from MQTT, and %s is a stream; topics go in single quotes, as in FROM 'tele/#'"
              .formatted(shown(name), shown(plainSource.sql())));
    }
    return Path.of(Envelope.column(name.substring(1)));
  }

  /** Of the meta names other than the payload, only a topic has parts. */
  private static Path inside(Path meta, List<StepContext> steps) {
    if (steps.isEmpty()) {
      return meta;
    } else if (!meta.equals(Path.TOPIC)) {
      throw new QueryException(steps.get(0).start, meta + " has nothing inside it");
    } else if (steps.size() == 1 && step(steps.get(0)) instanceof Path.Element level) {
      return Path.of(meta.field(), List.of(level));
    }
    throw new QueryException(steps.get(0).start, "@topic has only levels, such as @topic[2]");
  }

  private static Path.Step step(StepContext step) {
    if (step.META() != null) {
      throw new QueryException(
          step.stop,
          "only the stream has " + shown(step.stop.getText()) + "; quote a member's name");
    } else if (step.DOT() != null) {
      return new Path.Member(name(step.stop));
    } else if (step.STAR() != null) {
      return new Path.Wildcard();
    }
    String digits = step.NUMBER().getText();
    int position =
        step.MINUS() == null && digits.matches("\\d{1,9}") ? Integer.parseInt(digits) : 0;
    if (position == 0) {
      throw new QueryException(
          step.start,
          "there is no element "
              + shown(step.getText())
              + "; elements count up from the first, [1]");
    }
    return new Path.Element(position);
  }

  /** Returns a mark to take before reading a comparison's operands. */
  int mark() {
    return unbound.size();
  }

  /** Returns the comparison, made to range over the list that its operands' {@code [*]} names. */
  Expr bindWildcards(int mark, Expr comparison) {
    if (mark == unbound.size()) {
      return comparison;
    }
    List<Wildcard> mine = unbound.subList(mark, unbound.size());
    Path elements = mine.get(0).elements();
    for (Wildcard other : mine) {
      if (!other.elements().equals(elements)) {
        throw new QueryException(
            other.at(),
            "a comparison can range over one list, but this has both "
                + shown(elements.sql())
                + " and "
                + shown(other.elements().sql()));
      }
    }
    mine.clear();
    return new AnyElement(elements, comparison);
  }

  void requireWildcardsBound() {
    if (!unbound.isEmpty()) {
      throw new QueryException(
          unbound.get(0).at(),
          "[*] belongs in a comparison; take one element, such as [1], or the whole list");
    }
  }
}
