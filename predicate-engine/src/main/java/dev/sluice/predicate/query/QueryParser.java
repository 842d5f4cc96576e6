package dev.sluice.predicate.query;

import dev.sluice.predicate.grammar.SqlParser.ExpressionContext;
import dev.sluice.predicate.grammar.SqlParser.QueryContext;
import dev.sluice.predicate.query.BoundedParser.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.antlr.v4.runtime.WritableToken;
import org.jspecify.annotations.Nullable;

/**
 * Reads many queries, with the results of {@link Query#parse}, and faster if they resemble one
 * another, as those that a program writes do. For one thread.
 *
 * <p>What comes before WHERE is read once for each way it is written. A condition is parsed once
 * for each sequence of token types: the tree is kept, and its tokens take each later condition's
 * texts. The usual builders then read it, so there is no second account of what SQL means. Whatever
 * else comes, and every fault, goes to {@link Query#parse}.
 */
public final class QueryParser {
  // Past these, no more is remembered. Together they bound its memory at a few megabytes.
  private static final int MAX_HEAD_CHARS = 1 << 18;
  private static final int MAX_TREE_TOKENS = 1 << 14;

  private static final int MAX_QUERY_CHARS = 1 << 14;

  /** A condition's parse tree, and the tokens at its leaves. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Tree(ExpressionContext root, WritableToken[] tokens) {}

  /** All before a condition, and a query with it for each list of paths that conditions name. */
  private record Head(Query query, QueryReader reader, Map<List<Expr>, Query> byPaths) {}

  private final Map<String, Optional<Head>> heads = new HashMap<>();
  private final Map<String, Optional<Tree>> trees = new HashMap<>();
  private @Nullable Lexemes lexemes;
  private int headChars;
  private int treeTokens;

  /** Makes a parser that remembers nothing yet. */
  public QueryParser() {}

  /**
   * Reads a query.
   *
   * @throws QueryException if the text is not one, or is past a limit on size or depth
   */
  public Query parse(String sql) {
    Query query = null;
    if (lexemes == null) {
      // The first may be the only one, and then nothing is worth remembering.
      lexemes = new Lexemes();
    } else if (sql.length() <= MAX_QUERY_CHARS) {
      query = recall(sql, lexemes);
    }
    return query != null ? query : Query.parse(sql);
  }

  private @Nullable Query recall(String sql, Lexemes condition) {
    int where = sql.indexOf(" WHERE ");
    where = where < 0 ? sql.indexOf(" where ") : where;
    int start = where + " WHERE ".length();
    if (where < 0 || !condition.cut(sql, start)) {
      return null;
    }
    Tree tree = treeOf(condition);
    Head head = tree == null ? null : headOf(sql.substring(0, start));
    if (tree == null || head == null) {
      return null;
    }
    for (int i = 0; i < tree.tokens.length; i++) {
      tree.tokens[i].setText(condition.text(i));
    }
    try {
      return complete(head, head.reader.whereAfresh(tree.root));
    } catch (QueryException misplaced) {
      return null;
    }
  }

  private static Query complete(Head head, Expr condition) {
    List<Expr> paths = new ArrayList<>();
    addPaths(condition, paths);
    List<String> notices = head.reader.notices();
    Query like = head.byPaths.get(paths);
    if (like != null) {
      return like.withValuesOf(condition, notices);
    }
    Query first = head.query;
    Query query = new Query(first.sources().get(0), first.outputs(), condition, null, notices);
    // A constant condition can fold a topic filter away, and with it the fields that it tests.
    if (!paths.isEmpty()) {
      head.byPaths.put(paths, query);
    }
    return query;
  }

  private static void addPaths(Expr expr, List<Expr> paths) {
    if (expr instanceof Path) {
      paths.add(expr);
    } else {
      List<Expr> children = expr.children();
      for (int i = 0; i < children.size(); i++) {
        addPaths(children.get(i), paths);
      }
    }
  }

  private @Nullable Head headOf(String text) {
    Optional<Head> head = heads.get(text);
    if (head == null && headChars < MAX_HEAD_CHARS) {
      headChars += text.length();
      head = readHead(text);
      heads.put(text, head);
    }
    return head == null ? null : head.orElse(null);
  }

  /** Finds none unless the text's last word is the keyword, and starts the only clause. */
  private static Optional<Head> readHead(String text) {
    try {
      BoundedParser parser = new BoundedParser(text + "TRUE", Limits.QUERY);
      QueryContext tree = parser.query();
      Clauses clauses = Clauses.of(tree);
      if (tree.clause().size() != 1
          || clauses.where() == null
          || clauses.where().expression().start.getStartIndex()
              != text.codePointCount(0, text.length())) {
        return Optional.empty();
      }
      Query query = QueryReader.query(parser, tree);
      QueryReader reader = QueryReader.over(parser, query.sources().get(0), tree);
      return Optional.of(new Head(query, reader, new HashMap<>()))
          .filter(head -> query.notices().isEmpty());
    } catch (QueryException e) {
      return Optional.empty();
    }
  }

  private @Nullable Tree treeOf(Lexemes condition) {
    String types = condition.types();
    Optional<Tree> tree = trees.get(types);
    if (tree == null && treeTokens < MAX_TREE_TOKENS) {
      treeTokens += condition.count();
      tree = readTree(condition);
      trees.put(types, tree);
    }
    return tree == null ? null : tree.orElse(null);
  }

  private static Optional<Tree> readTree(Lexemes condition) {
    StringJoiner text = new StringJoiner(" ");
    for (int i = 0; i < condition.count(); i++) {
      text.add(condition.text(i));
    }
    try {
      BoundedParser parser = new BoundedParser(text.toString(), Limits.QUERY);
      ExpressionContext root = parser.condition().expression();
      WritableToken[] tokens = new WritableToken[condition.count()];
      for (int i = 0; i < tokens.length; i++) {
        tokens[i] = (WritableToken) parser.getTokenStream().get(i);
      }
      return Optional.of(new Tree(root, tokens));
    } catch (QueryException e) {
      return Optional.empty();
    }
  }
}
