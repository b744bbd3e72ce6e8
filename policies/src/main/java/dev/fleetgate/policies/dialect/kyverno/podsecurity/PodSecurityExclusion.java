package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** An item of a rule's {@code podSecurity.exclude}, or of an exception's {@code podSecurity}. */
public final class PodSecurityExclusion {
  final PodSecurityControl control;
  private final List<Wildcard> images;
  private final String restrictedField;
  private final List<Wildcard> values;

  private PodSecurityExclusion(PodSecurityControl control, Field item) {
    this.control = control;
    this.images = item.get("images").strings().stream().map(Wildcard::of).toList();
    this.restrictedField = item.get("restrictedField").string();
    this.values = item.get("values").strings().stream().map(Wildcard::of).toList();
  }

  public static List<PodSecurityExclusion> readAll(Field list) {
    return list.list().stream().flatMap(item -> read(item).stream()).toList();
  }

  static Optional<PodSecurityExclusion> read(Field item) {
    // A misspelt key would widen the exclusion.
    item.strict().keys("controlName", "images", "restrictedField", "values");
    PodSecurityControl control = PodSecurityControl.read(item.get("controlName"));
    if (control == null) {
      return Optional.empty();
    }
    PodSecurityExclusion exclusion = new PodSecurityExclusion(control, item);
    if (control.images == PodSecurityControl.Images.REQUIRED && exclusion.images.isEmpty()) {
      item.get("images").error("is required, because " + control.title + " is about containers");
    } else if (control.images == PodSecurityControl.Images.REFUSED && !exclusion.images.isEmpty()) {
      item.get("images").error("is not allowed, because " + control.title + " is about the Pod");
    }
    if (exclusion.restrictedField.isEmpty() && !exclusion.values.isEmpty()) {
      item.get("restrictedField").error("is required with values");
    } else if (!exclusion.restrictedField.isEmpty() && exclusion.values.isEmpty()) {
      item.get("values").error("is required with restrictedField");
    }
    return Optional.of(exclusion);
  }

  /**
   * Removes what this excuses from a check's errors. That is what the check finds in a part of the
   * Pod: the containers with these images or, without images, the rest and one empty container.
   */
  void excuse(PodSecurityCheck check, int version, PodView pod, List<PodFieldError> errors) {
    PodView part = images.isEmpty() ? pod.withoutContainers() : pod.onlyImages(images);
    for (PodFieldError found : check.run(part, version)) {
      if (!covers(found, pod.steps())) {
        continue;
      }
      // What the empty container lacks is excused in the first container that has that error.
      boolean anyContainer = images.isEmpty() && found.path().startsWith("spec.containers[");
      for (int i = 0; i < errors.size(); i++) {
        pod.steps().take(anyContainer ? 20 : 1);
        PodFieldError error = errors.get(i);
        if (anyContainer
            ? error.restrictedField().equals(found.restrictedField())
            : error.path().equals(found.path())) {
          // Kyverno fills the gap with the last error, which shows in the message.
          Collections.swap(errors, i, errors.size() - 1);
          errors.remove(errors.size() - 1);
          break;
        }
      }
    }
  }

  private boolean covers(PodFieldError error, Steps steps) {
    return restrictedField.isEmpty()
        || (restrictedField.equals(error.restrictedField())
            && error.values().stream()
                .allMatch(value -> Wildcard.anyMatches(values, value, steps::take)));
  }
}
