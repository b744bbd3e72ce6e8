package dev.fleetgate.policies.dialect.kyverno.mutation;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.patch.JsonPointers;
import dev.fleetgate.policies.model.patch.JsonSize;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.YamlReader;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/** A {@code patchesJson6902}, parsed from its text. */
public final class Json6902Patch implements KyvernoPatch {
  /** The operations of RFC 6902. */
  enum Verb {
    ADD,
    REMOVE,
    REPLACE,
    MOVE,
    COPY,
    TEST
  }

  /** One operation. {@code from} is empty, and {@code value} null, where the verb has none. */
  record Edit(Verb verb, String path, String from, Value value) {}

  private static final Pattern INDEX = Pattern.compile("-|[-+]?\\d+");

  private final List<Edit> edits;

  private Json6902Patch(List<Edit> edits) {
    this.edits = edits;
  }

  /** A text whose very first character is {@code [} must be JSON; any other is YAML. */
  public static Json6902Patch compile(String text, Steps steps) throws PatchException {
    if (text.length() > JsonSize.LIMIT) {
      throw PatchResults.tooLarge();
    }
    Value operations = text.startsWith("[") ? parseJson(text, steps) : parseYaml(text, steps);
    PatchResults.checkSize(operations, steps);
    try {
      if (!operations.isNull() && !(operations instanceof ListValue)) {
        throw new PatchException("the patch is not a list of operations");
      }
      List<Edit> edits = new ArrayList<>();
      for (Value operation : operations.items()) {
        edits.add(edit(operation));
      }
      return new Json6902Patch(List.copyOf(edits));
    } catch (PatchException error) {
      throw error.within("failed to decode patches");
    }
  }

  public List<String> paths() {
    return edits.stream().map(Edit::path).toList();
  }

  /**
   * The fields that it copies or moves to, and those that it writes with a text that passes the
   * test. A token of a path that passes it stands for any key.
   */
  public FieldMask fieldsWith(Predicate<String> test) {
    FieldMask fields = FieldMask.NONE;
    for (Edit edit : edits) {
      boolean fromObject = edit.verb == Verb.COPY || edit.verb == Verb.MOVE;
      boolean writes = edit.verb == Verb.ADD || edit.verb == Verb.REPLACE;
      if (fromObject || (writes && (test.test(edit.path) || test.test(Json.text(edit.value))))) {
        fields = fields.union(fieldAt(edit.path, test));
      }
    }
    return fields;
  }

  private static FieldMask fieldAt(String path, Predicate<String> unknown) {
    List<String> tokens = Splitter.on('/').splitToList(path);
    List<String> keys = new ArrayList<>();
    for (int i = 1; i < Math.min(tokens.size(), Json.MAX_DEPTH) && tokens.get(0).isEmpty(); i++) {
      String token = tokens.get(i);
      boolean variable = unknown.test(token);
      // A variable before further tokens is an index as a rule; on a map, EACH is all of it.
      if (variable && i == tokens.size() - 1) {
        break;
      }
      keys.add(
          variable || INDEX.matcher(token).matches()
              ? FieldMask.EACH
              : JsonPointers.unescape(token));
    }
    return FieldMask.ALL.under(keys);
  }

  @Override
  public MapValue applyTo(MapValue object, Steps steps) throws PatchException {
    Json6902Editor editor = new Json6902Editor(object, steps);
    for (Edit edit : edits) {
      editor.apply(edit);
    }
    return PatchResults.checked(object, editor.result(), steps);
  }

  private static Value parseJson(String text, Steps steps) throws PatchException {
    steps.take(20 + text.length() / 2);
    try {
      return Json.parse(text);
    } catch (JacksonException error) {
      throw new PatchException("failed to decode patches: invalid JSON: " + Json.cause(error));
    }
  }

  private static Value parseYaml(String text, Steps steps) throws PatchException {
    steps.take(text.length());
    Value operations =
        YamlReader.parse(
            text, large -> new DoubleValue(large.doubleValue()), new PatchYamlMeter(steps));
    if (operations == null) {
      throw new PatchException(
          "failed to convert patchesJSON6902 to JSON: it is not valid YAML, or is too deep or large");
    }
    return operations;
  }

  private static Edit edit(Value operation) throws PatchException {
    Verb verb =
        switch (operation.at("op").text()) {
          case "add" -> Verb.ADD;
          case "remove" -> Verb.REMOVE;
          case "replace" -> Verb.REPLACE;
          case "move" -> Verb.MOVE;
          case "copy" -> Verb.COPY;
          case "test" -> Verb.TEST;
          default -> throw new PatchException("invalid operation: unsupported operation");
        };
    if ((verb == Verb.ADD || verb == Verb.REPLACE) && ((MapValue) operation).get("value") == null) {
      throw new PatchException("invalid operation: missing value field");
    }
    String from = verb == Verb.MOVE || verb == Verb.COPY ? pointer(operation, "from") : "";
    return new Edit(verb, pointer(operation, "path"), from, operation.at("value"));
  }

  private static String pointer(Value operation, String field) throws PatchException {
    if (operation.at(field) instanceof StringValue pointer) {
      return pointer.value();
    }
    throw new PatchException("invalid operation: missing " + field + " field");
  }
}
