package dev.sluice.cli.match;

import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.output.Terminal;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.matching.Access;
import dev.sluice.predicate.matching.Algorithm;
import dev.sluice.predicate.matching.Disjunction;
import dev.sluice.predicate.matching.Match;
import dev.sluice.predicate.matching.Matching;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.QueryException;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Matches a query with a cover, and shows the verdict and the cover afterwards. */
@Command(
    name = "match",
    description = "Ask whether a query implies a cover, and how the cover would widen.",
    footer = {
      "",
      "Algorithms:",
      "qc   Quick check: is each box of the query in one box? Never widens.",
      "hsr  Simple relaxation: as qc, then adds the boxes that are not.",
      "hcr  Complex relaxation: as qc, then stretches the nearest boxes.",
      "em   Exact matching: cuts the cover out of the query, then adds as hsr does.",
      "",
      "Examples:",
      "  sluice match 'temp > 30' 'temp > 35 AND humid < 20'",
      "  sluice match 'a < 5 OR (a >= 3 AND b > 0)' 'a < 9 AND b = 1' --algorithm qc",
      "  sluice match 'a BETWEEN 0 AND 4' 'a BETWEEN 6 AND 9' --algorithm hcr --json"
    })
public final class MatchCommand implements Callable<Integer> {
  /** Exact matching can leave exponentially many. */
  private static final int MAX_SHOWN_PARTS = 20;

  private final Console console;

  @Parameters(index = "0", paramLabel = "COVER", description = "What a stream keeps, as in WHERE.")
  String cover = "";

  @Parameters(index = "1", paramLabel = "QUERY", description = "What a query wants, as in WHERE.")
  String query = "";

  @Option(
      names = "--algorithm",
      paramLabel = "qc|hsr|hcr|em",
      description = "How to match. Default: em.")
  Algorithm algorithm = Algorithm.EM;

  @Option(
      names = "--splits",
      paramLabel = "N",
      description = "How often em may split a box. Default: ${DEFAULT-VALUE}.")
  int splits = Matching.DEFAULT_MAX_SPLITS;

  @Option(names = "--json", description = "Print \"implied\" and \"cover\" as a JSON object.")
  boolean json;

  /** Makes the command, which prints to a console. */
  public MatchCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (splits < 0) {
      throw CommandFailure.badInput("--splits cannot be negative: " + splits);
    }
    Disjunction predicate = new Disjunction(parse("COVER", cover));
    Match match =
        new Matching(algorithm, Access.INDEX, true, splits).widen(predicate, parse("QUERY", query));
    if (match.exhausted()) {
      console.tell(
          "gave up after "
              + Text.count(splits, "split")
              + ", so some unmatched parts may lie in the cover; --splits allows more");
    }
    if (json) {
      printJson(match, predicate.terms());
    } else {
      printText(match, predicate.terms());
    }
    return Exit.OK;
  }

  private static List<Term> parse(String argument, String condition) {
    try {
      return Terms.of(Expr.parse(condition));
    } catch (QueryException e) {
      throw CommandFailure.badInput(
          argument + ":" + e.line() + ":" + e.column() + ": " + e.reason());
    }
  }

  private void printText(Match match, List<Term> terms) throws IOException {
    console.println("implied:   " + (match.implied() ? "yes" : "no"));
    int parts = match.unmatched().size();
    if (parts > 0) {
      print("unmatched: ", match.unmatched().subList(0, Math.min(parts, MAX_SHOWN_PARTS)));
    }
    if (parts > MAX_SHOWN_PARTS) {
      console.println("        OR one of " + Text.count(parts - MAX_SHOWN_PARTS) + " more");
    }
    print("cover:     ", terms);
  }

  /** Prints a disjunction, a term to a line. */
  private void print(String label, List<Term> terms) throws IOException {
    if (terms.isEmpty()) {
      console.println(label + Expr.FALSE.sql());
    }
    String lead = label;
    for (Term term : terms) {
      console.println(lead + Terminal.safe(term.sql()));
      lead = " ".repeat(label.length() - "OR ".length()) + "OR ";
    }
  }

  private void printJson(Match match, List<Term> terms) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      out.writeStartObject()
          .writeBooleanProperty("implied", match.implied())
          .writeStringProperty("cover", Terms.condition(terms).sql())
          .writeEndObject();
    }
    console.println(text.toString());
  }
}
