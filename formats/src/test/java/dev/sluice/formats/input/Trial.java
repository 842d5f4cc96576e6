package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.formats.time.IsoTime;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Meta;
import dev.sluice.readings.Reading;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One read of an input: set the options, run it, and look at all that came out. */
final class Trial implements InputListener {
  Charset encoding;
  List<String> timeFields = List.of();
  List<String> text = List.of();
  List<String> number = List.of();
  List<String> absent = List.of();
  List<String> definedNumbers = List.of();
  InputOptions.Table table = InputOptions.Table.DETECT;
  boolean skipBadLines;
  int maxReadingBytes = 4 << 20;

  final BlockingQueue<Reading> readings = new LinkedBlockingQueue<>();
  final List<Batch> batches = new ArrayList<>();
  final List<String> times = new ArrayList<>();
  final List<String> notices = new ArrayList<>();
  final List<String> rejected = new ArrayList<>();
  final List<String> rejectedFaults = new ArrayList<>();
  String fault;

  Trial time(String... fields) {
    timeFields = List.of(fields);
    return this;
  }

  Trial skipping() {
    skipBadLines = true;
    return this;
  }

  Trial file(String content) {
    return file(content.getBytes(UTF_8));
  }

  Trial file(byte[] content) {
    try {
      Path file = Files.write(Files.createTempFile("trial", ""), content);
      try {
        return file(file);
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Trial file(Path file) throws IOException {
    try {
      Input.read(file, options(), this);
    } catch (BadInputException e) {
      fault = e.getMessage();
    }
    return this;
  }

  Trial pipe(String content) {
    return pipe(new ByteArrayInputStream(content.getBytes(UTF_8)));
  }

  Trial pipe(InputStream pipe) {
    try {
      Input.read(pipe, options(), this);
    } catch (BadInputException e) {
      fault = e.getMessage();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Returns the readings of a read that met no fault. */
  List<Reading> accepted() {
    if (fault != null) {
      throw new AssertionError("refused: " + fault);
    }
    return List.copyOf(readings);
  }

  List<Object> column(String field) {
    return accepted().stream().map(reading -> reading.get(field)).toList();
  }

  InputOptions options() {
    InputOptions.Time time = new InputOptions.Time(timeFields, null, ZoneOffset.UTC);
    return new InputOptions(
        null,
        encoding,
        time,
        table,
        new InputOptions.Types(text, number, absent),
        skipBadLines,
        maxReadingBytes);
  }

  @Override
  public void readings(Batch batch) {
    batches.add(batch);
    Column time = batch.meta(Meta.TIME);
    for (int row = 0; time != null && row < batch.size(); row++) {
      times.add(IsoTime.format(time.words()[row]));
    }
    readings.addAll(batch.readings());
  }

  @Override
  public List<String> numberFields() {
    return definedNumbers;
  }

  @Override
  public void notice(String message) {
    notices.add(message);
  }

  @Override
  public void rejected(BadInputException why, String line) {
    rejectedFaults.add(why.getMessage());
    rejected.add(line);
  }
}
