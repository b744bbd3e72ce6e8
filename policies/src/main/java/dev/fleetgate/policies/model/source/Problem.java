package dev.fleetgate.policies.model.source;

import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import org.jspecify.annotations.Nullable;

/**
 * Something wrong in a file. An error stops the file from being used; a warning does not.
 *
 * @param refusal null unless the error is a feature that Fleetgate does not run
 */
public record Problem(
    Severity severity, Location location, String message, @Nullable Refusal refusal) {
  public Problem(Severity severity, Location location, String message) {
    this(severity, location, message, null);
  }

  public enum Severity {
    ERROR,
    WARNING
  }

  public boolean isError() {
    return severity == Severity.ERROR;
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("severity", EnumNames.of(severity))
        .put("file", location.file())
        .put("line", location.line())
        .put("message", message)
        .build();
  }

  @Override
  public String toString() {
    return location + ": " + EnumNames.of(severity) + ": " + message;
  }
}
