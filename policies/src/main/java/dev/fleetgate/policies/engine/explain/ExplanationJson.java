package dev.fleetgate.policies.engine.explain;

import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.exemption.Exemption;
import java.util.List;
import java.util.Objects;

/** Writes one policy's explanation as JSON. Members that would be empty are left out. */
final class ExplanationJson {
  private ExplanationJson() {}

  static MapValue of(PolicyExplanation explanation) {
    ScopedPolicy<?> source = explanation.source();
    MapValue.Builder json =
        MapValue.builder()
            .put("set", source.scope().set())
            .put("policy", source.policy().name())
            .put("mode", EnumNames.of(source.scope().mode()))
            .put("role", explanation.role())
            .put("location", of(source.policy().location()))
            .put("outcome", EnumNames.of(explanation.outcome()))
            .putUnlessEmpty("why", explanation.why());
    if (!explanation.findings().isEmpty()) {
      json.put("findings", ListValue.from(explanation.findings(), ExplanationJson::of));
    }
    if (explanation.moreFindings() > 0) {
      json.put("moreFindings", explanation.moreFindings());
    }
    if (!explanation.evidence().checks().isEmpty()) {
      json.put("checks", ListValue.copyOf(explanation.evidence().checks()));
    }
    if (!explanation.evidence().params().isEmpty()) {
      json.put("params", ListValue.copyOf(explanation.evidence().params()));
    }
    if (!explanation.paths().isEmpty()) {
      json.put("paths", ListValue.ofStrings(explanation.paths()));
    }
    if (!explanation.facts().isEmpty()) {
      List<String> facts = explanation.facts().stream().map(FactRead::fact).distinct().toList();
      json.put("facts", ListValue.ofStrings(facts));
    }
    if (explanation.exemption() != null) {
      json.put("exemption", of(explanation.exemption()));
    }
    return json.build();
  }

  private static MapValue of(PolicyExplanation.Entry entry) {
    return MapValue.builder()
        .put("effect", EnumNames.of(entry.effect()))
        .put("message", entry.message())
        .put("check", of(entry.check()))
        .build();
  }

  private static MapValue of(ScopedPolicy.ScopedExemption scopedExemption) {
    Exemption exemption = scopedExemption.exemption();
    return MapValue.builder()
        .put("set", scopedExemption.scope().set())
        .put("name", exemption.name())
        .putUnlessEmpty("reason", ExplanationLimits.cut(exemption.reason()))
        .putUnlessEmpty("owner", ExplanationLimits.cut(exemption.owner()))
        .putUnlessEmpty("expires", Objects.toString(exemption.expires(), ""))
        .putAll(of(exemption.location()))
        .build();
  }

  private static MapValue of(Location location) {
    return MapValue.builder().put("file", location.file()).put("line", location.line()).build();
  }
}
