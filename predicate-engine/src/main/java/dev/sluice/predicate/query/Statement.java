package dev.sluice.predicate.query;

/** What {@code sluice sql} runs: anything that is not a query. */
public sealed interface Statement {
  /**
   * Reads a statement.
   *
   * @throws QueryException if the text is not one
   */
  static Statement parse(String sql) {
    return StatementReader.statement(sql);
  }

  /** What a CREATE does if the stream has another definition. */
  enum IfDefined {
    FAIL,
    KEEP,
    REPLACE
  }

  /** {@code CREATE [OR REPLACE] STREAM [IF NOT EXISTS] …}. */
  record Create(Definition definition, IfDefined ifDefined) implements Statement {}

  /** {@code DROP STREAM [IF EXISTS] stream}. */
  record Drop(String stream, boolean ifExists) implements Statement {}

  /** {@code DESCRIBE stream}. */
  record Describe(String stream) implements Statement {}

  /** {@code SHOW STREAMS}. */
  record ShowStreams() implements Statement {}

  /** {@code SHOW SUBSCRIPTIONS}. */
  record ShowSubscriptions() implements Statement {}

  /** {@code SHOW LINKS}. */
  record ShowLinks() implements Statement {}

  /** {@code SHOW FLOWS}. */
  record ShowFlows() implements Statement {}
}
