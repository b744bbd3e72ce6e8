package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;

/**
 * The result of one case, or of a test whose cases could not run.
 *
 * @param report why it failed, or was refused
 */
public record CaseResult(
    Location location, String test, String name, Outcome outcome, List<String> report) {
  public enum Outcome {
    PASSED,
    FAILED,
    SKIPPED,
    /** It tests a feature that Fleetgate does not run. */
    REFUSED;

    public boolean isFailure() {
      return this == FAILED || this == REFUSED;
    }

    public long countIn(List<CaseResult> results) {
      return results.stream().filter(result -> result.outcome == this).count();
    }
  }

  static CaseResult of(Location location, String test, String name, List<String> failures) {
    return new CaseResult(
        location, test, name, failures.isEmpty() ? Outcome.PASSED : Outcome.FAILED, failures);
  }

  static CaseResult skipped(Location location, String test, String name) {
    return new CaseResult(location, test, name, Outcome.SKIPPED, List.of());
  }

  static CaseResult refused(Location location, String test, String name, List<String> reasons) {
    return new CaseResult(location, test, name, Outcome.REFUSED, reasons);
  }

  public String title() {
    return name.isEmpty() ? test : test + "/" + name;
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("file", location.file())
        .put("line", location.line())
        .put("test", test)
        .put("case", name)
        .put("outcome", EnumNames.of(outcome))
        .put("report", ListValue.ofStrings(report))
        .build();
  }
}
