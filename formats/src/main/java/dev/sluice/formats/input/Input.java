package dev.sluice.formats.input;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Reads CSV or JSON, perhaps gzipped, as batches, in flat memory.
 *
 * <p>A file is read twice. The survey finds every bad line and settles each column's type and the
 * order of dates; only then does the second pass yield readings. A pipe cannot be read twice, and
 * must not be kept waiting, so its survey covers only what comes at once.
 */
public final class Input {
  private static final int FILE_HEAD_BYTES = 1 << 18;
  private static final int PIPE_HEAD_BYTES = 4 << 20;
  private static final Duration PIPE_HEAD_WAIT = Duration.ofMillis(100);

  private final InputOptions options;
  private final InputListener listener;
  private final Results results;
  private Charset charset = StandardCharsets.UTF_8;
  private boolean charsetIsOpen;

  private Input(InputOptions options, InputListener listener) {
    this.options = options;
    this.listener = listener;
    this.results = new Results(options, listener);
  }

  /**
   * Reads a file as far as it reached at the start. Anything else with a name, such as a named
   * pipe, is read as a pipe.
   *
   * @throws BadInputException before any readings, if a line is bad or the file is ambiguous
   */
  public static void read(Path file, InputOptions options, InputListener listener)
      throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) == 0) {
      try (InputStream pipe = Files.newInputStream(file)) {
        read(pipe, options, listener);
      }
      return;
    }
    try (FileChannel channel = FileChannel.open(file)) {
      new Input(options, listener).readFile(channel);
    }
  }

  /**
   * Reads a pipe to its end, yielding what it has whenever the pipe falls silent.
   *
   * @throws BadInputException at a bad line, once all the readings before it are yielded
   */
  public static void read(InputStream pipe, InputOptions options, InputListener listener)
      throws IOException {
    new Input(options, listener).readPipe(pipe);
  }

  /**
   * Reads what is all in memory, as a file is read. Unless it is gzipped, that starts no thread.
   *
   * @throws BadInputException before any readings, if a line is bad or the input is ambiguous
   */
  public static void read(byte[] whole, InputOptions options, InputListener listener)
      throws IOException {
    Input input = new Input(options, listener);
    if (Gzip.isPacked(whole)) {
      input.readTwice(passesDone -> new ReadAhead(new ByteArrayInputStream(whole), silent -> {}));
    } else {
      input.readWhole(whole);
    }
  }

  private void readWhole(byte[] whole) throws IOException {
    byte[] start = Arrays.copyOf(whole, Math.min(whole.length, FILE_HEAD_BYTES));
    Decoder decoder = decoder(head(start, start.length == whole.length), false);
    decoder.survey(tape(whole));
    if (decoder.requireNumbers(listener::numberFields)) {
      decoder.survey(tape(whole));
    }
    settle(decoder, true);
    decode(decoder, tape(whole));
  }

  private Tape tape(byte[] whole) {
    // A decoder's buffers would cost an input of one reading more than its parsing does.
    return charsetIsOpen && whole.length <= Encoding.SAMPLE_BYTES
        ? new Tape(new StringReader(new String(whole, charset)), options.skipBadLines())
        : tape(new ByteArrayInputStream(whole), this::adopt);
  }

  private void readFile(FileChannel channel) throws IOException {
    long size = channel.size();
    readTwice(passesDone -> pass(new FilePrefix(channel, size), passesDone));
  }

  private void readTwice(IntFunction<ReadAhead> passes) throws IOException {
    Decoder decoder;
    try (ReadAhead bytes = passes.apply(0)) {
      byte[] head = bytes.peek(FILE_HEAD_BYTES, FILE_HEAD_BYTES, Duration.ZERO);
      decoder = decoder(head(head, bytes.ended()), true);
      decoder.survey(tape(bytes, this::adopt));
    }
    if (decoder.requireNumbers(listener::numberFields)) {
      try (ReadAhead bytes = passes.apply(0)) {
        decoder.survey(tape(bytes, this::adopt));
      }
    }
    settle(decoder, true);
    try (ReadAhead bytes = passes.apply(1)) {
      decode(decoder, tape(bytes, this::adopt));
    }
  }

  private ReadAhead pass(FilePrefix file, int passesDone) {
    return new ReadAhead(file, silent -> listener.progress((passesDone + file.shareRead()) / 2));
  }

  private void readPipe(InputStream pipe) throws IOException {
    try (ReadAhead bytes = new ReadAhead(pipe, this::onPipe)) {
      byte[] start = {};
      Head head;
      do {
        start = bytes.peek(start.length + 1, PIPE_HEAD_BYTES, PIPE_HEAD_WAIT);
        head = head(start, bytes.ended());
      } while (!head.isAll() && start.length < FILE_HEAD_BYTES && !showsDialect(head));
      Decoder decoder = decoder(head, false);
      surveyHead(decoder, head);
      if (decoder.requireNumbers(listener::numberFields)) {
        surveyHead(decoder, head);
      }
      settle(decoder, head.isAll());
      decode(decoder, tape(bytes, this::adoptAndTell));
    }
  }

  private void surveyHead(Decoder decoder, Head head) throws IOException {
    try {
      decoder.survey(new Tape(head.lines(), options.skipBadLines()));
    } catch (BadInputException e) {
      // The head may end in mid-reading. A real fault comes again, after the readings before it.
    }
  }

  private void onPipe(boolean silent) throws IOException {
    if (silent) {
      results.flush();
      listener.waiting();
    }
  }

  private boolean showsDialect(Head head) throws IOException {
    return format(head) == InputFormat.JSON
        ? !head.text().isBlank()
        : LayoutFinder.hasReadings(head, options);
  }

  private InputFormat format(Head head) {
    return options.format() != null ? options.format() : InputFormat.of(head.text());
  }

  private Head head(byte[] start, boolean isAll) {
    Charset given = options.encoding();
    charsetIsOpen = given == null && Encoding.isOpen(start);
    charset = given != null ? given : charsetIsOpen ? StandardCharsets.UTF_8 : Encoding.of(start);
    return new Head(start, charset, isAll);
  }

  private Tape tape(InputStream bytes, Consumer<Charset> onEncoding) {
    Reader text =
        charsetIsOpen ? new LateEncoding(bytes, onEncoding) : Encoding.reader(bytes, charset);
    return new Tape(text, options.skipBadLines());
  }

  /** May run on the parser's thread, whose work a survey waits for. */
  private void adopt(Charset found) {
    charset = found;
    charsetIsOpen = false;
  }

  private void adoptAndTell(Charset found) {
    adopt(found);
    if (options.encoding() == null && found.equals(Encoding.LEGACY)) {
      results.notice(
          "the text is not UTF-8, so it is read as Windows-1252; --encoding overrides that");
    }
  }

  private Decoder decoder(Head head, boolean isFile) throws IOException {
    head.requireText();
    return format(head) == InputFormat.JSON || head.text().isBlank()
        ? new JsonDecoder(options, results)
        : new CsvDecoder(LayoutFinder.find(head, options), options, results, isFile);
  }

  private void settle(Decoder decoder, boolean sawAll) throws BadInputException {
    if (!charsetIsOpen) {
      adoptAndTell(charset);
    }
    results.endSurvey();
    listener.dialect(decoder.settle(charset, sawAll));
  }

  private void decode(Decoder decoder, Tape text) throws IOException {
    try {
      decoder.decode(text);
    } catch (BadInputException e) {
      results.finish();
      throw e;
    }
    results.finish();
  }
}
