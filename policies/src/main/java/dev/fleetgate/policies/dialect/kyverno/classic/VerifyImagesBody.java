package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.image.ImageRequirement;
import dev.fleetgate.policies.dialect.kyverno.image.ImageRuleSource;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageExtractor;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A rule's {@code verifyImages} and {@code imageExtractors}.
 *
 * @param extractors by kind; they take the place of the standard ones
 */
record VerifyImagesBody(
    List<VerifyImagesBody.Item> items, Map<String, List<ImageExtractor>> extractors) {
  /** An item of {@code verifyImages}, with its action. */
  record Item(ImageRequirement requirement, FailureAction action) {
    /** A rule that only audits changes nothing. */
    boolean mayPin() {
      return requirement.digests().mutates() && action.enforcesAnywhere();
    }
  }

  static VerifyImagesBody read(Field rule, ImageRuleSource source, FailureAction ofPolicy) {
    if (rule.get("celPreconditions").present()) {
      rule.get("celPreconditions").error("works only with validate.cel; use preconditions");
    }
    List<Item> items = new ArrayList<>();
    FailureAction action = ofPolicy;
    for (Field entry : rule.get("verifyImages").list()) {
      Item item = new Item(new ImageRequirement(entry, source), action.forRule(entry));
      if (entry.get("mutateDigest").value() == BoolValue.TRUE && !item.mayPin()) {
        entry.get("mutateDigest").warn("has no effect while the action is Audit");
      }
      // In Kyverno, the first item's action holds for the whole rule.
      action = items.isEmpty() ? item.action : action;
      items.add(item);
    }
    boolean pins = items.stream().anyMatch(Item::mayPin);
    Map<String, List<ImageExtractor>> extractors = new HashMap<>();
    rule.get("imageExtractors")
        .forEachMember(
            (kind, list) ->
                extractors.put(
                    kind,
                    list.nonEmptyList().stream().map(each -> readExtractor(each, pins)).toList()));
    return new VerifyImagesBody(List.copyOf(items), Map.copyOf(extractors));
  }

  private static ImageExtractor readExtractor(Field item, boolean pins) {
    item.strict().keys("name", "path", "value", "key", "jmesPath");
    Field jmesPath = item.get("jmesPath");
    if (!jmesPath.string().isEmpty()) {
      VariableQuery query = VariableQuery.compile(jmesPath.string());
      query.refusals().forEach(jmesPath::error);
      query.syntaxErrors().forEach(jmesPath::error);
      if (pins) {
        jmesPath.error("needs mutateDigest: false, since a digest cannot be written back");
      }
    }
    return new ImageExtractor(
        item.get("name").string(),
        item.get("path").requiredString(),
        item.get("value").string(),
        item.get("key").string(),
        jmesPath.string());
  }

  List<ImageExtractor> extractorsOf(String kind) {
    return extractors.getOrDefault(kind, ImageExtractor.standard(kind));
  }

  VariableReads reads() {
    return items.stream()
        .map(item -> item.requirement.reads())
        .reduce(VariableReads.NONE, VariableReads::plus);
  }

  Requirements requirements() {
    return items.stream()
        .map(item -> item.requirement.requirements())
        .reduce(Requirements.NONE, Requirements::and);
  }
}
