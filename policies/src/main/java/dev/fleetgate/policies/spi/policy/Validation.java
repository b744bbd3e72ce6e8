package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** A validator's findings and audit annotations for one request. */
public record Validation(
    List<Finding> findings, List<Annotation> annotations, List<Excused> excused) {
  public static final Validation NOTHING = new Validation(List.of(), List.of());

  public Validation(List<Finding> findings, List<Annotation> annotations) {
    this(findings, annotations, List.of());
  }

  /**
   * What a policy would have found, but for the exemption of this name, which it applies itself.
   */
  public record Excused(Finding finding, String exemption) {}

  /**
   * For the API server's audit log. Of those with one key, strings are joined with commas, and maps
   * make a JSON array.
   */
  public record Annotation(String key, Value value) {}
}
