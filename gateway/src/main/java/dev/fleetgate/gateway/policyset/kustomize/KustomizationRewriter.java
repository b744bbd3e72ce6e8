package dev.fleetgate.gateway.policyset.kustomize;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Writes a kustomization anew, with the staged name for each path. Kustomize fetches any path that
 * is a URL, and matches keys in any case. So where a mapping can hold a path, only known keys pass.
 */
record KustomizationRewriter(Stager.References references) {
  private static final String PLUGINS = "a build runs no plugins";

  private static final Set<String> WITHOUT_PATHS =
      Set.of(
          "apiVersion",
          "kind",
          "metadata",
          "namePrefix",
          "nameSuffix",
          "namespace",
          "commonLabels",
          "labels",
          "commonAnnotations",
          "images",
          "imageTags",
          "replicas",
          "vars",
          "sortOptions",
          "generatorOptions");
  private static final Set<String> PATCH =
      Set.of("apiVersion", "kind", "metadata", "patch", "patches", "jsonOp", "target", "options");
  private static final Set<String> GENERATOR =
      Set.of(
          "apiVersion",
          "kind",
          "metadata",
          "name",
          "namespace",
          "behavior",
          "literals",
          "options",
          "type");
  private static final Set<String> REPLACEMENT = Set.of("source", "sourceValue", "targets");
  private static final Set<String> TRANSFORMERS_WITHOUT_PATHS =
      Set.of(
          "AnnotationsTransformer",
          "HashTransformer",
          "ImageTagTransformer",
          "LabelTransformer",
          "NamespaceTransformer",
          "PrefixSuffixTransformer",
          "PrefixTransformer",
          "ReplicaCountTransformer",
          "SuffixTransformer");

  /** The outermost one asks for the annotation that says which file each object came from. */
  MapValue rewrite(Field kustomization, boolean outermost) {
    MapValue.Builder copy = MapValue.builder();
    List<String> metadata = new ArrayList<>(outermost ? List.of("originAnnotations") : List.of());
    kustomization.forEachMember(
        (key, field) -> {
          if (key.equals("buildMetadata")) {
            field.strings().stream().filter("managedByLabel"::equals).forEach(metadata::add);
          } else if (!isEmpty(field) && !key.equals("helmGlobals")) {
            copy.put(key, member(key, field));
          }
        });
    return copy.put("buildMetadata", ListValue.ofStrings(metadata)).build();
  }

  private static boolean isEmpty(Field field) {
    return !field.present() || field.value().equals(ListValue.EMPTY);
  }

  private Value member(String key, Field field) {
    return switch (key) {
      case "resources", "bases", "components" -> paths(field, references::resource);
      case "crds", "configurations" -> paths(field, references::document);
      case "patchesStrategicMerge" -> paths(field, references::documentOrInline);
      case "patches", "patchesJson6902" ->
          ListValue.from(field.list(), item -> withPaths(item, PATCH));
      case "replacements" -> replacements(field);
      case "openapi" -> withPaths(field, Set.of("version"));
      case "configMapGenerator", "secretGenerator" ->
          ListValue.from(field.list(), item -> generator(item, key.startsWith("secret")));
      case "generators", "transformers", "validators" ->
          paths(field, item -> references.rewritten(item, this::builtIn));
      case "helmCharts", "helmChartInflationGenerator" ->
          refused(field, "a build does not run Helm; commit the output of \"helm template\"");
      default -> known(key, field, WITHOUT_PATHS);
    };
  }

  private Value builtIn(Field plugin) {
    String kind = plugin.get("kind").string();
    if (!plugin.get("apiVersion").string().equals("builtin")) {
      return refused(plugin, PLUGINS + ", but only those with apiVersion: builtin");
    }
    if (plugin.value().at("metadata").at("annotations") instanceof MapValue annotations
        && annotations.keys().stream().anyMatch(key -> key.startsWith("config.k"))) {
      // Such an annotation can turn the object into a function, which runs a program.
      return refused(plugin.get("metadata").get("annotations"), PLUGINS);
    }
    return switch (kind) {
      case "PatchTransformer", "PatchJson6902Transformer", "PatchStrategicMergeTransformer" ->
          withPaths(plugin, PATCH);
      case "ConfigMapGenerator", "SecretGenerator" -> generator(plugin, kind.startsWith("Secret"));
      case "ReplacementTransformer" ->
          mapping(
              plugin,
              (key, field) ->
                  key.equals("replacements")
                      ? replacements(field)
                      : known(key, field, Set.of("apiVersion", "kind", "metadata")));
      default ->
          TRANSFORMERS_WITHOUT_PATHS.contains(kind)
              ? plugin.value()
              : refused(plugin.get("kind"), "is not supported in a build");
    };
  }

  private Value replacements(Field list) {
    return ListValue.from(list.list(), item -> withPaths(item, REPLACEMENT));
  }

  private Value withPaths(Field holder, Set<String> others) {
    return mapping(
        holder,
        (key, field) ->
            switch (key) {
              case "path" -> new StringValue(references.document(field));
              case "paths" -> paths(field, references::documentOrInline);
              default -> known(key, field, others);
            });
  }

  private Value generator(Field generator, boolean secret) {
    if (secret) {
      references.noteSecret();
    }
    Function<Field, String> whole = item -> references.data(item, item.requiredString());
    return mapping(
        generator,
        (key, field) ->
            switch (key) {
              case "files" -> paths(field, this::keyedFile);
              case "envs" -> paths(field, whole);
              case "env" -> new StringValue(whole.apply(field));
              default -> known(key, field, GENERATOR);
            });
  }

  /** Written as {@code KEY=PATH}, or as a path whose last part is the key. */
  private String keyedFile(Field item) {
    String text = item.requiredString();
    int equals = text.indexOf('=');
    String key = equals < 0 ? text.substring(text.lastIndexOf('/') + 1) : text.substring(0, equals);
    return key + "=" + references.data(item, text.substring(equals + 1));
  }

  private static Value mapping(Field holder, BiFunction<String, Field, Value> member) {
    MapValue.Builder copy = MapValue.builder();
    holder.forEachMember(
        (key, field) -> {
          if (!isEmpty(field)) {
            copy.put(key, member.apply(key, field));
          }
        });
    return copy.build();
  }

  private static Value paths(Field list, Function<Field, String> stage) {
    return ListValue.ofStrings(list.list().stream().map(stage).toList());
  }

  private static Value known(String key, Field field, Set<String> keys) {
    return keys.contains(key) ? field.value() : refused(field, "unknown key");
  }

  private static Value refused(Field field, String why) {
    field.error(why);
    return NullValue.NULL;
  }
}
