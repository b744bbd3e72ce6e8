package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Where a controller keeps its Pod, and how autogen rewrites a policy's text to reach it. */
enum CelAutogen {
  DIRECT("spec.template"),
  IN_JOB_TEMPLATE("spec.jobTemplate.spec.template");

  /** The API group of each controller's resource. */
  private static final Map<String, String> GROUPS =
      new TreeMap<>(
          Map.of(
              "daemonsets", "apps",
              "deployments", "apps",
              "replicasets", "apps",
              "statefulsets", "apps",
              "jobs", "batch",
              "cronjobs", "batch"));

  private final String path;

  CelAutogen(String path) {
    this.path = path;
  }

  static CelAutogen of(String resource) {
    return resource.equals("cronjobs") ? IN_JOB_TEMPLATE : DIRECT;
  }

  /** The resources that autogen adds: none unless the policy matches Pods and nothing else. */
  static List<String> controllers(Field podControllers, MatchResources match) {
    Field listed = podControllers.keys("controllers").get("controllers");
    for (Field name : listed.list()) {
      if (!GROUPS.containsKey(name.string()) && !name.string().equals("none")) {
        name.warn("has no effect, since it is none of " + String.join(", ", GROUPS.keySet()));
      }
    }
    List<Value> names = listed.value().items();
    return GROUPS.keySet().stream()
        .filter(
            name -> onlyPods(match) && (!listed.present() || names.contains(new StringValue(name))))
        .toList();
  }

  private static boolean onlyPods(MatchResources match) {
    if (match.rules().size() != 1) {
      return false;
    }
    ResourceRule rule = match.rules().get(0);
    return match.namespaceSelector().isEmpty()
        && match.objectSelector().isEmpty()
        && match.exclusions().isEmpty()
        && rule.names().isEmpty()
        && rule.groups().equals(List.of(""))
        && rule.versions().equals(List.of("v1"))
        && rule.resources().equals(List.of(ResourceRule.Path.parse("pods")));
  }

  /** The match, with the same operations on these controllers. */
  static MatchResources extend(MatchResources match, List<String> controllers) {
    List<ResourceRule> rules = new ArrayList<>(match.rules());
    for (String resource : controllers) {
      rules.add(
          new ResourceRule(
              rules.get(0).operations(),
              List.of(requireNonNull(GROUPS.get(resource))),
              List.of("v1"),
              List.of(ResourceRule.Path.parse(resource)),
              "",
              Set.of()));
    }
    return match.withRules(rules, match.exclusions());
  }

  /** Any text of a ValidatingPolicy, even a message. */
  String inValidation(String text) {
    return redirect(text, List.of("object.", "oldObject."), List.of("spec", "metadata"));
  }

  /** A match condition or an apply configuration. Kyverno leaves the rest of a mutation alone. */
  String inMutation(String expression) {
    String redirected =
        redirect(
            expression,
            List.of("object.", "Object."),
            List.of("spec", "metadata.labels", "metadata.annotations"));
    String start = "Object{";
    String text = redirected.strip();
    int end = text.startsWith(start) ? closingBrace(text, start.length()) : -1;
    if (end <= start.length()) {
      return redirected;
    }
    StringBuilder nested = new StringBuilder(start);
    String type = "Object";
    List<String> fields = List.of(path.split("\\."));
    for (String field : fields) {
      type += "." + field;
      nested.append(field).append(": ").append(type).append('{');
    }
    return nested
        .append(text, start.length(), end)
        .append("}".repeat(fields.size()))
        .append(text, end, text.length())
        .toString();
  }

  private String redirect(String text, List<String> owners, List<String> fields) {
    String result = text;
    for (String field : fields) {
      for (String owner : owners) {
        result = result.replace(owner + field, owner + path + "." + field);
      }
    }
    return result;
  }

  private static int closingBrace(String text, int from) {
    int open = 1;
    for (int i = from; i < text.length(); i++) {
      open += text.charAt(i) == '{' ? 1 : text.charAt(i) == '}' ? -1 : 0;
      if (open == 0) {
        return i;
      }
    }
    return -1;
  }
}
