package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Exempts some requests from some policies.
 *
 * @param expires null if it never does
 * @param caveat what its dialect warns of, given the names of the policies that it matches
 * @param condition what its dialect asks beyond the scope
 * @param conditionSource the fields of its manifest that state the condition, for display
 */
public record Exemption(
    String name,
    Patterns policies,
    ExemptionScope scope,
    String reason,
    String owner,
    @Nullable Instant expires,
    Location location,
    Function<Stream<String>, Optional<String>> caveat,
    ExemptionCondition condition,
    MapValue conditionSource)
    implements PolicyPart.Setting {

  /**
   * A name such as {@code policy/binding} or {@code Kind/constraint} is also matched by either
   * half.
   */
  public static List<String> namesOf(Policy policy) {
    return Stream.concat(Stream.of(policy.name()), policy.shortNames().stream())
        .distinct()
        .toList();
  }

  public boolean isActive(Instant now) {
    return expires == null || now.isBefore(expires);
  }

  /** Whether it covers a request, its condition aside. */
  public Coverage covers(String cluster, Value clusterLabels, Instant now, Evaluation evaluation) {
    return isActive(now) ? scope.includes(cluster, clusterLabels, evaluation) : Coverage.NO;
  }
}
