package dev.sluice.formats.input;

import static dev.sluice.formats.input.BadInputException.quote;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Turns the rows of a table into readings. */
final class CsvDecoder implements Decoder, CsvRows.Handler {
  private static final int MAX_TOTALS_LABEL_CHARS = 12;

  private final Layout layout;
  private final Results results;
  private final Row row = new Row();
  private final Cell cell;
  private final CsvRows rows;
  private final CsvColumn[] columns;
  private final int[] timeColumns;
  private final Set<DecimalMark> proven = EnumSet.noneOf(DecimalMark.class);
  private final CsvColumn.Table table;
  private final Runs runs;
  private Block block = new Block();
  private long batchNumber;
  private boolean surveying = true;

  // Where the first column is text, "Total" marks a row of totals only if it is the last and only.
  private long totalsLine;
  private long lastLine;

  CsvDecoder(Layout layout, InputOptions options, Results results, boolean isFile)
      throws BadInputException {
    this.layout = layout;
    this.results = results;
    cell = new Cell(new Absences(options.types().absent()));
    rows = new CsvRows(layout, row, options, results, isFile);
    List<String> names = layout.names();
    Decimals decimals =
        new Decimals(options.table().decimal(), proven, layout.separator().delimiter());
    table = new CsvColumn.Table(names.size(), cell, decimals, results);
    List<Integer> text = find(names, "--text", options.types().text());
    timeColumns =
        find(names, "--time", options.time().fields()).stream().mapToInt(i -> i).toArray();
    columns = new CsvColumn[names.size()];
    List<Integer> numbers = find(names, "--number", options.types().number());
    Arrays.setAll(
        columns, i -> new CsvColumn(names.get(i), i, text.contains(i), numbers.contains(i), table));
    runs = new Runs(columns, results);
  }

  @Override
  public void survey(Tape text) throws IOException {
    rows.forEach(text, this);
  }

  @Override
  public boolean requireNumbers(Supplier<List<String>> numberFields) {
    if (Arrays.stream(columns).noneMatch(CsvColumn::isSpoiled)) {
      return false;
    }
    boolean changed = false;
    for (String field : numberFields.get()) {
      String name = Names.find(layout.names(), field);
      int i = name == null ? -1 : layout.names().indexOf(name);
      if (name != null && columns[i].isSpoiled()) {
        columns[i] = new CsvColumn(name, i, false, true, table);
        changed = true;
      }
    }
    return changed;
  }

  @Override
  public Dialect settle(Charset encoding, boolean sawAll) throws BadInputException {
    layout.notices().forEach(results::notice);
    Arrays.stream(columns).map(CsvColumn::proof).filter(Objects::nonNull).forEach(proven::add);
    for (CsvColumn column : columns) {
      column.settle(sawAll);
    }
    notePadding();
    totalsLine = sawAll && totalsLine == lastLine ? totalsLine : 0;
    String description =
        "CSV, split at %s, with decimal %s; %s, readings from line %d"
            .formatted(
                layout.separator().describe(),
                Arrays.stream(columns).anyMatch(CsvColumn::hasDecimalCommas) ? "commas" : "points",
                layout.headerLine() == 0 ? "no header" : "header on line " + layout.headerLine(),
                layout.bodyLine());
    return new Dialect(description, encoding, layout.names(), rows.header());
  }

  @Override
  public void decode(Tape text) throws IOException {
    surveying = false;
    rows.forEach(text, this);
  }

  @Override
  public void startBlock(Block next) {
    block = next;
    if (batchNumber != results.batchNumber()) {
      // Else each sparse column could keep a whole batch's worth of text.
      batchNumber = results.batchNumber();
      Arrays.stream(columns).forEach(CsvColumn::dropYieldedCells);
    }
    runs.start(next, surveying);
  }

  @Override
  public void handle() throws IOException {
    if (surveying) {
      surveyRow();
    } else {
      decodeRow();
    }
  }

  @Override
  public void endBlock() {
    runs.end();
  }

  private void notePadding() {
    List<String> padded =
        IntStream.range(0, columns.length)
            .filter(i -> columns[i].isTextForZeros())
            .filter(i -> Arrays.stream(timeColumns).noneMatch(time -> time == i))
            .mapToObj(layout.names()::get)
            .toList();
    if (!padded.isEmpty()) {
      results.notice(
          "leading zeros, as ids have, make text of %s; for a quantity, give --number FIELD"
              .formatted(Names.list(padded)));
    }
  }

  private void surveyRow() throws BadInputException {
    lastLine = row.line();
    if (hasTotalsLabel()) {
      totalsLine = totalsLine == 0 ? lastLine : totalsLine;
      if (totalsLine == lastLine && timeColumns.length > 0 && isBlank(timeColumns[0])) {
        return;
      }
    }
    if (timeColumns.length > 0) {
      time();
    }
    if (!runs.join(row.index())) {
      surveyCells();
    }
  }

  private void surveyCells() throws BadInputException {
    for (int i = 0; i < row.filledSize(); i++) {
      if (!isBlank(i)) {
        columns[i].observe();
      }
    }
  }

  private void decodeRow() throws IOException {
    if (row.line() == totalsLine) {
      results.notice("line " + row.line() + " is taken for a row of totals, and left out");
      return;
    }
    if (timeColumns.length > 0) {
      results.builder().setTime(time());
    }
    if (runs.join(row.index())) {
      runs.endReading(row.length());
    } else {
      decodeCells();
    }
  }

  private void decodeCells() throws IOException {
    try {
      for (int i = 0; i < row.filledSize(); i++) {
        if (!isBlank(i) && columns[i].read()) {
          runs.distrust();
        }
      }
    } catch (BadInputException e) {
      Arrays.stream(columns).forEach(CsvColumn::erase);
      throw e;
    }
    results.endReading();
  }

  private boolean hasTotalsLabel() {
    int length = row.length(0);
    return length >= 3
        && length <= MAX_TOTALS_LABEL_CHARS
        && row.chars()[row.start(0)] > '9'
        && row.chars()[row.start(0) + 2] > '9'
        && !isBlank(0)
        && Looks.likeTotalsLabel(cell.asText());
  }

  private boolean isBlank(int column) {
    return column >= row.size() || !cell.moveTo(block, row.index(), column);
  }

  private long time() throws BadInputException {
    for (int column : timeColumns) {
      if (isBlank(column)) {
        throw new BadInputException(
            row.line(), "its time, " + quote(layout.names().get(column)) + ", is blank");
      }
    }
    if (timeColumns.length == 1) {
      int column = timeColumns[0];
      return results.time(row.line(), row.chars(), row.start(column), row.end(column));
    }
    List<String> parts = Arrays.stream(timeColumns).mapToObj(i -> row.cell(i).strip()).toList();
    char[] joined = String.join(" ", parts).toCharArray();
    return results.time(row.line(), joined, 0, joined.length);
  }

  private static List<Integer> find(List<String> names, String option, List<String> wanted)
      throws BadInputException {
    List<Integer> found = new ArrayList<>();
    for (String name : wanted) {
      String column = Names.find(names, name);
      if (column == null) {
        throw new BadInputException(
            "%s names no column: %s is not among %s"
                .formatted(option, quote(name), Names.list(names)));
      }
      found.add(names.indexOf(column));
    }
    return found;
  }
}
