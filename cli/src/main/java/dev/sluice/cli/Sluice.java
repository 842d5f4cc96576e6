package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cli.admin.CancelCommand;
import dev.sluice.cli.admin.ForgetCommand;
import dev.sluice.cli.admin.SqlCommand;
import dev.sluice.cli.broker.BrokerCommand;
import dev.sluice.cli.broker.ReidentifyCommand;
import dev.sluice.cli.demo.DemoCommand;
import dev.sluice.cli.launch.CompletionCommand;
import dev.sluice.cli.match.MatchCommand;
import dev.sluice.cli.pub.PubCommand;
import dev.sluice.cli.report.ExplainCommand;
import dev.sluice.cli.report.StatusCommand;
import dev.sluice.cli.shell.CommandFailure;
import dev.sluice.cli.shell.Console;
import dev.sluice.cli.shell.Exit;
import dev.sluice.cli.sub.SubCommand;
import dev.sluice.cli.trust.TrustCommand;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root command: picks the subcommand, and turns its failure into a message and a code. */
@Command(
    name = "sluice",
    synopsisSubcommandLabel = "COMMAND",
    description =
        "A broker network for sensor streams. Subscribe in SQL, and only the answer travels.",
    footer = {
      "",
      "Examples:",
      "  sluice demo",
      "  sluice sub --help",
      "",
      "Exit codes: 0 done; 1 failed; 2 bad usage, query or input; 3 answered, but an",
      "origin was out of reach or a range had expired."
    })
public final class Sluice {
  private static final List<String> COMMANDS =
      List.of(
          "demo",
          "broker",
          "trust",
          "pub",
          "sub",
          "sql",
          "status",
          "forget",
          "cancel",
          "reidentify",
          "explain",
          "match",
          "completion");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Sluice() {}

  /** Runs a command in this process's console, and exits with its code. */
  public static void main(String[] args) {
    // No option has one of these types, and picocli would load them all.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.exit(run(Console.system(), args));
  }

  /** Runs a command, and returns its exit code. */
  public static int run(Console console, String... args) {
    CommandLine root = new CommandLine(new Sluice());
    root.getCommandSpec().version("sluice " + Sluice.class.getPackage().getImplementationVersion());
    for (String name : needed(args)) {
      Object command = command(name, console);
      if (command != null) {
        root.addSubcommand(name, command);
      }
    }
    root.setOut(new PrintWriter(console.out(), true, UTF_8))
        .setErr(new PrintWriter(console.err(), true, UTF_8))
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(console.outIsTerminal() ? Ansi.AUTO : Ansi.OFF))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false) // "@time > 0" is SQL, not the name of a file of arguments.
        .setParameterExceptionHandler((misuse, unused) -> report(console, misuse))
        .setExecutionExceptionHandler((thrown, command, parsed) -> report(console, thrown));
    if (args.length == 0) {
      root.usage(root.getErr(), Ansi.OFF);
      return Exit.BAD_INPUT;
    }
    return root.execute(args);
  }

  /** Reflecting on commands is most of the time that a short run takes, so few are loaded. */
  private static List<String> needed(String[] args) {
    String first = args.length == 0 ? "" : args[0];
    if (args.length == 1 && first.equals("--version")) {
      return List.of();
    }
    return COMMANDS.contains(first) && !first.equals("completion") ? List.of(first) : COMMANDS;
  }

  private static @Nullable Object command(String name, Console console) {
    return switch (name) {
      case "pub" -> new PubCommand(console);
      case "broker" -> new BrokerCommand(console);
      case "trust" -> TrustCommand.of(console);
      case "demo" -> new DemoCommand(console);
      case "sub" -> new SubCommand(console);
      case "sql" -> new SqlCommand(console);
      case "forget" -> new ForgetCommand(console);
      case "reidentify" -> new ReidentifyCommand(console);
      case "cancel" -> new CancelCommand(console);
      case "status" -> new StatusCommand(console);
      case "match" -> new MatchCommand(console);
      case "explain" -> new ExplainCommand(console);
      case "completion" -> new CompletionCommand(console);
      default -> null;
    };
  }

  private static int report(Console console, Exception thrown) {
    if (console.environment().containsKey("SLUICE_DEBUG")) {
      thrown.printStackTrace(console.err());
    }
    CommandFailure failure =
        thrown instanceof ParameterException misuse ? explain(misuse) : CommandFailure.of(thrown);
    if (!failure.getMessage().isEmpty()) {
      console.tell(failure.getMessage());
    }
    return failure.exitCode();
  }

  private static CommandFailure explain(ParameterException misuse) {
    String cure = "see '" + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'";
    if (misuse instanceof UnmatchedArgumentException e && !e.getSuggestions().isEmpty()) {
      cure = "try '" + e.getSuggestions().get(0) + "', or " + cure;
    }
    return CommandFailure.badInput(misuse.getMessage() + "; " + cure);
  }
}
