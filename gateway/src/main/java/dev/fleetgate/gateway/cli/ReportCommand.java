package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.history.report.HistoryQuery;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.gateway.history.report.HistoryReader;
import dev.fleetgate.gateway.history.report.InvalidQueryException;
import dev.fleetgate.gateway.history.report.ReportFormat;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.gateway.support.CannotRunException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "report", description = "Reports the violations, exemptions and gaps of a period.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class ReportCommand extends Subcommand {
  @Mixin private ConfigOption config;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The start: a date, or an RFC 3339 time. Default: 30 days before the end.")
  private String from = "";

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "The end: a date, which is included, or a time. Default: now.")
  private String to = "";

  @Mixin private ClustersOption clusters;

  @Option(names = "--namespace", paramLabel = "NAME", description = "Only this namespace.")
  private List<String> namespaces = new ArrayList<>();

  @Option(names = "--policy-set", paramLabel = "NAME", description = "Only this policy set.")
  private List<String> sets = new ArrayList<>();

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "Only this policy, binding or constraint.")
  private List<String> policies = new ArrayList<>();

  @Option(
      names = "--owner",
      paramLabel = "NAME",
      description = "Only this owner's exemptions, and the violations that they have covered.")
  private List<String> owners = new ArrayList<>();

  @Option(
      names = "--action",
      paramLabel = "ACTION",
      description = "Only violations with this action: deny, warn, audit, shadow or exempted.")
  private List<String> actions = new ArrayList<>();

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "Only violations of objects of this kind.")
  private List<String> kinds = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Only violations of objects with this name.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--section",
      paramLabel = "NAME",
      description =
          "Only this list: violations, exemptions, gaps, policies, audits, revisions, rollouts or clusters.")
  private List<ReportSection> sections = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json|csv",
      description = "The report's format. Default: text.")
  private ReportFormat format = ReportFormat.TEXT;

  @Override
  public Integer call() throws CannotRunException {
    Config settings = config.loadFileOnly();
    Map<Filter, List<String>> filters =
        Map.of(
            Filter.CLUSTER,
            clusters.names(),
            Filter.NAMESPACE,
            namespaces,
            Filter.SET,
            sets,
            Filter.POLICY,
            policies,
            Filter.OWNER,
            owners,
            Filter.ACTION,
            actions,
            Filter.KIND,
            kinds,
            Filter.NAME,
            names);
    try (Database database =
        Database.openExisting(settings.server().history(), settings.server().stateDir())) {
      HistoryQuery query = HistoryQuery.parse(from, to, filters, Instant.now());
      HistoryReader history = HistoryReader.open(database, query, settings, Instant.now());
      if (format == ReportFormat.CSV) {
        history.notes().forEach(note -> printError("fleetgate: " + note));
      }
      format.write(history, sections, new BufferedWriter(new CheckedWriter(out()), 64 << 10));
      return ExitStatus.OK;
    } catch (InvalidQueryException error) {
      throw new CannotRunException(String.valueOf(error.getMessage()), error);
    } catch (DatabaseException error) {
      throw new CannotRunException("cannot read the history: " + error.getMessage(), error);
    } catch (IOException error) {
      throw new CannotRunException("cannot write the report to standard output", error);
    }
  }

  /** Ends the report when a pipe closes or a disk is full, which a PrintWriter would hide. */
  private static final class CheckedWriter extends Writer {
    private final PrintWriter out;

    CheckedWriter(PrintWriter out) {
      this.out = out;
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
      out.write(text, offset, length);
      flush();
    }

    @Override
    public void flush() throws IOException {
      if (out.checkError()) {
        throw new IOException("standard output failed");
      }
    }

    @Override
    public void close() {}
  }
}
