package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.git.RefState;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/**
 * How well a policy set follows its repository.
 *
 * @param since when this process began to follow it
 */
public record GitStatus(GitSettings settings, RefState state, Instant since) {
  public boolean isUp() {
    return state.tip() != null && error().isEmpty();
  }

  /** For how long a newer commit may have been missed. */
  public long ageSeconds() {
    Instant fetched = requireNonNullElse(state.fetchedAt(), since);
    return Math.max(0, Duration.between(fetched, Instant.now()).toSeconds());
  }

  String error() {
    return state.failure().isEmpty() ? state.refusal() : state.failure();
  }

  MapValue describe() {
    return MapValue.builder()
        .put("url", settings.remote().url())
        .put("ref", settings.ref())
        .put("up", isUp())
        .putUnlessEmpty("commit", state.tip() == null ? "" : state.tip().commit())
        .putUnlessEmpty("fetchedAt", Objects.toString(state.fetchedAt(), ""))
        .put("ageSeconds", ageSeconds())
        .putUnlessEmpty("error", error())
        .build();
  }
}
