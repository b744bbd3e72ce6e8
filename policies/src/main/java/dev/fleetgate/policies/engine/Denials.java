package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers a request's denials by their format, in the order in which each format first denied. */
final class Denials {
  private static final int MAX_SHOWN = 200;

  private final Map<DenialFormat, List<DenialFormat.Denial>> byFormat = new LinkedHashMap<>(2);
  private int count;

  void add(Policy policy, Finding finding) {
    if (++count <= MAX_SHOWN) {
      byFormat
          .computeIfAbsent(policy.denialFormat(), unused -> new ArrayList<>())
          .add(new DenialFormat.Denial(policy, finding));
    }
  }

  boolean hideWarningsOf(DenialFormat format) {
    return format.hidesWarnings() && byFormat.containsKey(format);
  }

  List<String> texts(AdmissionRequest request) {
    List<String> texts = new ArrayList<>();
    byFormat.forEach((format, denials) -> texts.add(format.message(request, denials)));
    if (count > MAX_SHOWN) {
      texts.add("and " + (count - MAX_SHOWN) + " more");
    }
    return texts;
  }
}
