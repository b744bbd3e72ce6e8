package dev.fleetgate.benchmark;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A Gatekeeper template with its constraint's parameters, in the form that each server takes. */
record RegoTemplate(String kind, String rego, List<String> libs, Value parameters) {
  private static final String TEMPLATE =
      """
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: %s}
      spec:
        crd:
          spec:
            names: {kind: %s}
            validation: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        targets: [{target: admission.k8s.gatekeeper.sh, rego: %s, libs: %s}]
      ---
      """;
  private static final String CONSTRAINT =
      """
      apiVersion: constraints.gatekeeper.sh/v1beta1
      kind: %s
      metadata: {name: %s}
      spec: {match: {kinds: [{apiGroups: ["%s"], kinds: [%s]}]}, parameters: %s}
      ---
      """;

  /** OPA is spared the matching, and is asked for all rules in one query. */
  private static final String ENTRY =
      """
      package system
      main := {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
      response := {"uid": input.request.uid, "allowed": true} { count(denials) == 0 }
      else := {"uid": input.request.uid, "allowed": false, "status": {"code": 403, "message": concat("\\n", denials)}}
      """;

  private static final String QUERY =
      """
      denials[msg] {
        msg := data.rules.%s.violation[_].msg with input as {"review": input.request, "parameters": %s}
      }
      """;

  String template() {
    return TEMPLATE.formatted(
        kind.toLowerCase(Locale.ROOT),
        kind,
        Json.text(new StringValue(rego)),
        Json.text(ListValue.from(libs, StringValue::new)));
  }

  String constraint(String name, String matchedGroup, String matchedKind) {
    return CONSTRAINT.formatted(kind, name, matchedGroup, matchedKind, parametersAsJson());
  }

  /** Files by name: the templates' Rego, and a default decision that answers a review. */
  static Map<String, String> forOpa(List<RegoTemplate> templates) {
    Map<String, String> modules = new LinkedHashMap<>();
    StringBuilder entry = new StringBuilder(ENTRY);
    for (RegoTemplate template : templates) {
      String kind = template.kind;
      String main = template.rego.replaceFirst("(?m)^package .*", "package rules." + kind);
      modules.put(kind + ".rego", template.withOwnLibs(main));
      for (String lib : template.libs) {
        modules.put(kind + modules.size() + ".rego", template.withOwnLibs(lib));
      }
      entry.append(QUERY.formatted(kind, template.parametersAsJson()));
    }
    modules.put("main.rego", entry.toString());
    return modules;
  }

  /** Templates have libraries of the same name, which Gatekeeper also moves apart. */
  private String withOwnLibs(String module) {
    return module.replaceAll("(package |data\\.)lib\\.", "$1libs." + kind + ".");
  }

  private String parametersAsJson() {
    return parameters.isNull() ? "{}" : Json.text(parameters);
  }
}
