package dev.fleetgate.policies.dialect.kyverno.classic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.dialect.kyverno.mutation.Json6902Patch;
import dev.fleetgate.policies.dialect.kyverno.mutation.KyvernoPatch;
import dev.fleetgate.policies.dialect.kyverno.mutation.StrategicMergePatch;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A patch that may hold variables.
 *
 * @param document what Kyverno substitutes before it patches. Outside a {@code foreach} that is the
 *     whole rule, so a variable that fails anywhere in it is an error.
 * @param path leads from the document to the patch
 * @param constant null if the patch must be compiled for each request
 */
record PatchTemplate(
    VariableTemplate document,
    List<String> path,
    @Nullable KyvernoPatch constant,
    FieldMask computedFields)
    implements MutateBody {
  private static final Pattern VARIABLE = Pattern.compile("\\{\\{(?:[^{}]++|\\{[^{}]*+})*+}}");

  private static final String MUTATE = "mutate";

  /** Stands for a variable while a JSON Patch is examined at load. */
  private static final String PLACEHOLDER = "fleetgateVariable";

  /** Null after reporting a mistake. */
  static @Nullable PatchTemplate ofRule(Field rule, String key) {
    Field patch = rule.get(MUTATE).get(key);
    if (key.equals(JSON_PATCH) && patch.readOrNull(PatchTemplate::checkOperations) == null) {
      return null;
    }
    return read(patch, VariableTemplate.compile(rule.value()), List.of(MUTATE, key));
  }

  static PatchTemplate ofLoop(Field loop, String key) {
    Field patch = loop.get(key);
    return read(
        patch, VariableTemplate.compile(MapValue.EMPTY.with(key, patch.value())), List.of(key));
  }

  private static PatchTemplate read(Field field, VariableTemplate document, List<String> path) {
    Value patch = at(document.document(), path);
    KyvernoPatch constant = null;
    if (!Json.text(patch).contains("{{")) {
      try {
        constant = compile(patch, path, Steps.unlimited());
      } catch (PatchException error) {
        field.warn("is an error whenever it runs: " + error.getMessage());
      }
    }
    FieldMask computed =
        path.contains(MERGE)
            ? StrategicMergePatch.fieldsWith(patch, text -> text.contains("{{"))
            : computedBy(patch.text());
    return new PatchTemplate(document, path, constant, computed);
  }

  /** Kyverno refuses a policy for these mistakes, but looks for none inside a {@code foreach}. */
  private static Field checkOperations(Field patch) {
    Problems syntax = new Problems();
    Documents.read(new SourceFile("", withPlaceholders(patch.string()).getBytes(UTF_8)), syntax);
    if (syntax.hasErrors()) {
      syntax.errors().forEach(error -> patch.errorInText(error.location().line(), error.message()));
      return patch;
    }
    try {
      sketch(patch.string()).paths().stream()
          .filter(path -> !path.startsWith("/"))
          .forEach(
              path ->
                  patch.error(
                      "the path "
                          + Excerpts.excerpt(path.replace(PLACEHOLDER, "{{}}"))
                          + " must begin with a slash"));
    } catch (PatchException error) {
      patch.error(String.valueOf(error.getMessage()));
    }
    return patch;
  }

  private static FieldMask computedBy(String text) {
    try {
      return sketch(text).fieldsWith(part -> part.contains(PLACEHOLDER));
    } catch (PatchException onlyWithItsVariables) {
      return FieldMask.ALL;
    }
  }

  /** The operations with placeholders, read as YAML even if the text starts with a bracket. */
  private static Json6902Patch sketch(String text) throws PatchException {
    return Json6902Patch.compile("\n" + withPlaceholders(text), Steps.unlimited());
  }

  private static String withPlaceholders(String text) {
    return VARIABLE.matcher(text).replaceAll(PLACEHOLDER);
  }

  @Override
  public MapValue apply(MapValue object, RuleVariables variables) throws PatchException {
    Value substituted;
    try {
      substituted = at(document.substitute(variables), path);
    } catch (VariableException error) {
      throw new PatchException("variable substitution failed: " + error.getMessage());
    }
    if (substituted.isNull() || substituted.equals(new StringValue(""))) {
      throw new PatchException("empty mutate rule");
    }
    Steps steps = variables.evaluation().steps();
    try {
      KyvernoPatch patch = constant != null ? constant : compile(substituted, path, steps);
      // In a foreach, Kyverno patches a copy of the object that its expressions cannot reach.
      MapValue input = path.contains(MUTATE) ? variables.withSortedLists(object) : object;
      MapValue patched = patch.applyTo(input, steps);
      return JsonEquality.identical(input, patched) ? object : patched;
    } catch (PatchException error) {
      throw error.within("failed to patch resource");
    }
  }

  private static KyvernoPatch compile(Value patch, List<String> path, Steps steps)
      throws PatchException {
    if (path.contains(MERGE)) {
      return StrategicMergePatch.compile(patch, steps);
    }
    if (patch instanceof StringValue text) {
      return Json6902Patch.compile(text.value(), steps);
    }
    throw new PatchException("the variable that stands for " + JSON_PATCH + " must give a string");
  }

  private static Value at(Value document, List<String> path) {
    Value value = document;
    for (String key : path) {
      value = value.at(key);
    }
    return value;
  }

  @Override
  public MutateBody link(LinkContext context) {
    return this;
  }

  @Override
  public VariableReads reads() {
    return document.reads();
  }

  @Override
  public Requirements requirements() {
    return Requirements.NONE;
  }
}
