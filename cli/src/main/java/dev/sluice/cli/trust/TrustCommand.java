package dev.sluice.cli.trust;

import dev.sluice.cli.shell.Console;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code sluice trust}, which only holds its subcommands. */
@Command(
    name = "trust",
    synopsisSubcommandLabel = "COMMAND",
    description = "Make, revoke and list the credentials of brokers and clients.",
    footer = {
      "",
      "Examples:",
      "  sluice trust init --keep",
      "  sluice trust broker hq --backbone --host hq.example.com --keep",
      "  sluice trust token ops --credentials hq.credentials --admin --keep"
    })
public final class TrustCommand {
  private TrustCommand() {}

  /** Returns the command with its subcommands. */
  public static CommandLine of(Console console) {
    return new CommandLine(new TrustCommand())
        .addSubcommand(new InitCommand(console))
        .addSubcommand(new BrokerCommand(console))
        .addSubcommand(new TokenCommand(console))
        .addSubcommand(new CertificateCommand(console))
        .addSubcommand(new PasswordCommand(console))
        .addSubcommand(new RevokeCommand(console))
        .addSubcommand(new ListCommand(console));
  }
}
