package dev.sluice.cli.shell;

import dev.sluice.broker.trust.BadCredentials;
import dev.sluice.client.QueryException;
import dev.sluice.client.ReadingException;
import dev.sluice.client.SluiceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Ends a command with an exit code and, unless it is empty, a message on standard error. */
public final class CommandFailure extends RuntimeException {
  private final int exitCode;

  /** Makes a failure with one of the codes of {@link Exit}. */
  public CommandFailure(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  /** The fault lies in the usage, the query or the input. */
  public static CommandFailure badInput(String message) {
    return new CommandFailure(Exit.BAD_INPUT, message);
  }

  /** The command was sound, and could not be carried out. */
  public static CommandFailure failed(String message) {
    return new CommandFailure(Exit.FAILED, message);
  }

  /** A file that the user named cannot be read. */
  public static CommandFailure unreadable(Object file, IOException cause) {
    return badInput("cannot read " + file + ": " + reason(cause));
  }

  /** Returns what the user is told of anything that a command throws. */
  public static CommandFailure of(Throwable thrown) {
    if (thrown instanceof CommandFailure failure) {
      return failure;
    } else if (thrown instanceof UncheckedIOException e && e.getCause() != null) {
      return of(e.getCause());
    } else if (thrown instanceof QueryException
        || thrown instanceof ReadingException
        || thrown instanceof BadCredentials) {
      return badInput(String.valueOf(thrown.getMessage()));
    } else if (thrown instanceof SluiceException e) {
      return failed(String.valueOf(e.getMessage()));
    } else if (thrown instanceof StandardOutput.ClosedPipe) {
      return new CommandFailure(Exit.OK, "");
    } else if (thrown instanceof IOException e) {
      return failed((e instanceof FileSystemException f ? f.getFile() + ": " : "") + reason(e));
    }
    return failed("internal error: " + thrown + "; SLUICE_DEBUG=1 shows where");
  }

  /** Says why input or output failed. For some causes, Java's message is only the file's name. */
  public static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or folder";
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof CharacterCodingException) {
      return "it is not UTF-8 text";
    } else if (cause instanceof FileSystemException e && e.getReason() != null) {
      return e.getReason();
    }
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  /** Returns one of the codes of {@link Exit}. */
  public int exitCode() {
    return exitCode;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
