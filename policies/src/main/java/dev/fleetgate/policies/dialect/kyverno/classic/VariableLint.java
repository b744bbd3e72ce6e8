package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reports the variables of a rule that can never have a value, where they are written. */
final class VariableLint {
  private static final Set<String> OF_REQUEST =
      Set.of("request", "images", "serviceAccountName", "serviceAccountNamespace");
  private static final Pattern OF_ELEMENT = Pattern.compile("element(?:Index)?\\d*");

  /** A variable that is only a path, so that it is an error if its first name is missing. */
  private static final Pattern PLAIN_PATH =
      Pattern.compile("(?<!\\\\)\\{\\{-?\\s*+([A-Za-z_]\\w*+)[\\w.\\[\\]\"/-]*+\\s*+}}");

  /** Kyverno lets a variable pass if one of these words is anywhere in it. */
  private static final Pattern TOLERATED =
      Pattern.compile("request|serviceAccountName|element|image");

  private final RuleSource source;
  private final Set<String> declared = new TreeSet<>();

  /** In an attestation's conditions, any name can be a member of the predicate. */
  private boolean inPredicate;

  private VariableLint(RuleSource source) {
    this.source = source;
  }

  static void check(Field rule, RuleSource source) {
    for (Field entry : rule.get("context").list()) {
      String root = rootOf(entry.get("name").value().text());
      if (OF_REQUEST.contains(root) || root.equals("element") || root.equals("elementIndex")) {
        entry.get("name").error("\"" + root + "\" is one of Kyverno's own variables");
      }
    }
    VariableLint lint = new VariableLint(source);
    lint.declare(rule.value());
    lint.visit(rule.get("context"), false);
    lint.visit(rule.get("preconditions"), false);
    rule.get("verifyImages").list().forEach(lint::visitImages);
    for (String body : List.of("validate", "mutate")) {
      rule.get(body)
          .forEachMember(
              (key, field) -> {
                if (!key.equals("cel")) {
                  // The message of a foreach is worded for the element that fails.
                  boolean shared = key.equals("message") && rule.get(body).has("foreach");
                  lint.visit(field, key.equals("foreach") || shared);
                }
              });
    }
  }

  private void visitImages(Field entry) {
    declared.add("image");
    List<Field> attestations = entry.get("attestations").list();
    attestations.forEach(each -> declared.add(each.get("name").value().text()));
    visit(entry.with("attestations", NullValue.NULL), false);
    for (Field attestation : attestations) {
      visit(attestation.with("conditions", NullValue.NULL), false);
      inPredicate = true;
      visit(attestation.get("conditions"), false);
      inPredicate = false;
    }
  }

  private static String rootOf(String name) {
    int dot = name.indexOf('.');
    return dot < 0 ? name : name.substring(0, dot);
  }

  private void declare(Value holder) {
    holder.at("context").items().forEach(entry -> declared.add(rootOf(entry.at("name").text())));
    for (Value body : List.of(holder, holder.at("validate"), holder.at("mutate"))) {
      body.at("foreach").items().forEach(this::declare);
    }
  }

  private void visit(Field field, boolean inForEach) {
    if (field.value() instanceof MapValue) {
      field.forEachMember(
          (key, member) -> {
            check(key, member, inForEach);
            visit(member, inForEach);
          });
    } else if (field.value() instanceof ListValue) {
      field.list().forEach(item -> visit(item, inForEach));
    } else {
      check(field.value().text(), field, inForEach);
    }
  }

  private void check(String text, Field at, boolean inForEach) {
    if (!text.contains("{{")) {
      return;
    }
    VariableTemplate template = VariableTemplate.compile(text);
    template.refusals().forEach(reason -> source.refuse(at, "JMESPath", reason));
    template.syntaxErrors().forEach(at::error);
    for (Matcher path = PLAIN_PATH.matcher(text); path.find(); ) {
      String root = path.group(1);
      if (inPredicate || declared.contains(root) || OF_REQUEST.contains(root)) {
        continue;
      }
      if (!OF_ELEMENT.matcher(root).matches()) {
        reportUnknown(root, TOLERATED.matcher(path.group()).find(), at);
      } else if (!inForEach) {
        at.error("the variable \"" + root + "\" exists only inside foreach");
      }
    }
  }

  private void reportUnknown(String name, boolean tolerated, Field at) {
    List<String> known = Stream.concat(OF_REQUEST.stream(), declared.stream()).sorted().toList();
    String message = "no context entry defines \"" + name + "\"" + Spelling.suggest(name, known);
    if (tolerated || declared.stream().anyMatch(name::startsWith)) {
      at.warn(message);
    } else {
      at.error(message);
    }
  }
}
