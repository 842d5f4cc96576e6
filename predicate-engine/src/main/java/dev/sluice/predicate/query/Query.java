package dev.sluice.predicate.query;

import dev.sluice.readings.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT, with at most one {@link Operation}. Immutable; two are equal if they ask for the same
 * in the same way.
 */
public final class Query {
  private final Source source;
  private final List<Output> outputs;
  private final Expr written;
  private final Expr where;
  private final @Nullable Operation operation;
  private final List<String> notices;
  private final Form form;

  /**
   * Stands for all of a query but the values and operators in its condition. Queries that one
   * {@link QueryParser} reads may have the very same form, and then have the same sources, outputs
   * and fields, and no operation.
   */
  public static final class Form {
    private final FieldSet fields;
    private final List<String> names;

    private Form(FieldSet fields, List<String> names) {
      this.fields = fields;
      this.names = names;
    }
  }

  /**
   * One item of the SELECT list.
   *
   * @param name the field's name in the answer, which no other output has
   * @param expr its value, or null for {@code *}
   */
  public record Output(String name, @Nullable Expr expr) {
    static final Output ALL = new Output("*", null);

    /** Returns {@code alias.*}, which selects every field of one side of a join. */
    static Output allOf(String alias) {
      return new Output(Quoting.name(alias) + ".*", null);
    }

    /** Returns the name that a path has without AS: its last name, if it ends in one. */
    static String nameOf(Path path) {
      if (path.isTopLevel()) {
        return Envelope.shown(path.field());
      }
      Path.Step last = path.steps().get(path.steps().size() - 1);
      return last instanceof Path.Member member ? member.name() : path.sql();
    }
  }

  Query(
      Source source,
      List<Output> outputs,
      Expr written,
      @Nullable Operation operation,
      List<String> notices) {
    this(source, outputs, written, operation, notices, null);
  }

  private Query(
      Source source,
      List<Output> outputs,
      Expr written,
      @Nullable Operation operation,
      List<String> notices,
      @Nullable Form known) {
    this.source = source;
    this.outputs = List.copyOf(outputs);
    this.written = written;
    // Each side of a join picks its own topics.
    this.where =
        source.topics() == null || operation instanceof Join
            ? written
            : Expr.and(List.of(source.condition(), written));
    this.operation = operation;
    this.notices = List.copyOf(notices);
    this.form = known != null ? known : formOf(where, outputs, operation);
  }

  private static Form formOf(Expr where, List<Output> outputs, @Nullable Operation operation) {
    List<Expr> read = new ArrayList<>(List.of(where));
    for (Output output : outputs) {
      if (output.expr() != null) {
        read.add(output.expr());
      }
    }
    if (operation != null) {
      read.addAll(operation.reads());
    }
    FieldSet named = FieldSet.of(false, read);
    return new Form(
        outputs.contains(Output.ALL) ? named.union(FieldSet.ALL) : named, named.names());
  }

  /** Returns this query with another condition, which names the same paths, one or more. */
  Query withValuesOf(Expr condition, List<String> itsNotices) {
    return new Query(source, outputs, condition, operation, itsNotices, form);
  }

  /**
   * Reads a query.
   *
   * @throws QueryException if the text is not one, or is past a limit on size or depth
   */
  public static Query parse(String sql) {
    return QueryReader.query(sql);
  }

  /**
   * Counts a text's names, values and symbols, which decide how much memory {@link #parse} takes.
   *
   * @throws QueryException if the text is past a limit on size
   */
  public static int countTokens(String sql) {
    return BoundedParser.countTokens(sql, BoundedParser.Limits.QUERY);
  }

  /** Returns the name of the stream after FROM. */
  public String stream() {
    return source.stream();
  }

  /** Returns what follows FROM, then what follows any JOIN. */
  public List<Source> sources() {
    return operation instanceof Join join
        ? join.sides().stream().map(Join.Side::source).toList()
        : List.of(source);
  }

  /** Returns the names of the streams read: the one after FROM, then any that is joined to it. */
  public List<String> streams() {
    return sources().stream().map(Source::stream).distinct().toList();
  }

  /** Returns the query's WINDOW, JOIN or DEDUP. */
  public Optional<Operation> operation() {
    return Optional.ofNullable(operation);
  }

  public Form form() {
    return form;
  }

  /** Returns the SELECT list. */
  public List<Output> outputs() {
    return outputs;
  }

  /** Returns the condition, with that of a topic filter; {@link Expr#TRUE} if there is none. */
  public Expr where() {
    return where;
  }

  /** Returns all that the query selects or tests. */
  public FieldSet fields() {
    return form.fields;
  }

  /**
   * Returns the top-level fields of one of its sources that it names, with or without {@code *}.
   */
  public List<String> namesIn(Source one) {
    if (!(operation instanceof Join join)) {
      return form.names;
    }
    return join.sides().stream()
        .filter(side -> side.source().equals(one))
        .flatMap(
            side -> Stream.concat(side.keys().form.names.stream(), side.fields().names().stream()))
        .toList();
  }

  /** Returns what its author should know about how the query was read. */
  public List<String> notices() {
    return notices;
  }

  /** Returns the same query over only those readings that also satisfy a condition. */
  public Query and(Expr condition) {
    return condition.equals(Expr.TRUE)
        ? this
        : new Query(source, outputs, Expr.and(List.of(written, condition)), operation, notices);
  }

  /** Returns canonical SQL, which parses back to an equal query. */
  public String sql() {
    StringJoiner items = new StringJoiner(", ", "SELECT ", " FROM " + source.sql());
    for (Output output : outputs) {
      Expr expr = output.expr();
      if (expr == null) {
        items.add(output.name());
      } else if (expr instanceof Path path && Output.nameOf(path).equals(output.name())) {
        items.add(path.sql());
      } else {
        items.add(expr.sql() + " AS " + Quoting.name(output.name()));
      }
    }
    String select = items.toString();
    String condition = written.equals(Expr.TRUE) ? "" : " WHERE " + written.sql();
    String clauses = operation == null ? condition : operation.clauses(condition);
    return select + (operation instanceof Join ? "" : aliasIfNeeded(select + clauses)) + clauses;
  }

  /** Without an alias, a path that starts with the stream's name would lose that name. */
  private String aliasIfNeeded(String sql) {
    if (source.topics() != null || !sql.contains(source.sql() + ".")) {
      return "";
    }
    int underscores = 1;
    for (int i = 0, run = 0; i < sql.length(); i++) {
      run = sql.charAt(i) == '_' ? run + 1 : 0;
      underscores = Math.max(underscores, run + 1);
    }
    return " AS " + "_".repeat(underscores);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Query query
        && source.equals(query.source)
        && outputs.equals(query.outputs)
        && where.equals(query.where)
        && Objects.equals(operation, query.operation);
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, outputs, where, operation);
  }

  @Override
  public String toString() {
    return sql();
  }
}
