package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.support.Csv;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;

/** The forms of a report. Each is written as it is read, a page at a time. */
public enum ReportFormat {
  TEXT,
  JSON,
  CSV;

  /** Without {@code named} sections, JSON has all, and the others have the main ones. */
  public void write(HistoryReader history, List<ReportSection> named, Writer out)
      throws DatabaseException, IOException {
    List<ReportSection> usual = this == JSON ? List.of(ReportSection.values()) : ReportSection.MAIN;
    List<ReportSection> sections = named.isEmpty() ? usual : named.stream().distinct().toList();
    switch (this) {
      case TEXT -> ReportText.write(history, sections, out);
      case JSON -> writeJson(history, sections, out);
      case CSV -> writeCsv(history, sections, out);
    }
    out.flush();
  }

  /** The generator is not closed after a failure, as that would make a cut report look whole. */
  private static void writeJson(HistoryReader history, List<ReportSection> sections, Writer out)
      throws DatabaseException, IOException {
    try {
      JsonGenerator json = Json.indenting(out);
      json.writeStartObject();
      history.heading().forEach((name, value) -> Json.write(value, json.writeName(name)));
      for (ReportSection section : sections) {
        json.writeArrayPropertyStart(EnumNames.of(section));
        history.forEach(section, row -> Json.write(row, json));
        json.writeEndArray();
      }
      json.writeEndObject().close();
    } catch (JacksonIOException error) {
      throw new IOException(error.getCause());
    }
    out.write("\n");
  }

  /** Several sections make one table, whose first column names each row's section. */
  private static void writeCsv(HistoryReader history, List<ReportSection> sections, Writer out)
      throws DatabaseException, IOException {
    List<String> columns =
        Stream.concat(
                sections.size() > 1 ? Stream.of("section") : Stream.empty(),
                sections.stream().flatMap(section -> section.columns().stream()))
            .distinct()
            .toList();
    out.write(Csv.row(columns));
    for (ReportSection section : sections) {
      history.forEach(
          section,
          row ->
              out.write(
                  Csv.row(
                      Lists.transform(
                          columns,
                          column ->
                              column.equals("section")
                                  ? EnumNames.of(section)
                                  : cell(row.at(column))))));
    }
  }

  static String cell(Value value) {
    return value.isNull() || value instanceof StringValue ? value.text() : Json.text(value);
  }
}
