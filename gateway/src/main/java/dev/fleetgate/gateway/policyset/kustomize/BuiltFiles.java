package dev.fleetgate.gateway.policyset.kustomize;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits a build's output by the file that each object came from. Each field is put on the line
 * that it has there, so that messages and explanations name a place that the user can open.
 */
final class BuiltFiles {
  private static final String ORIGIN = "config.kubernetes.io/origin";
  private static final String SUFFIX = " (built)";

  private record Placed(MapValue object, @Nullable Field written) {}

  private final StringBuilder text = new StringBuilder();
  private int line = 1;

  private BuiltFiles() {}

  static List<SourceFile> of(
      String yaml, StagedFiles staged, Predicate<Path> selected, Problems problems) {
    Map<Path, List<Placed>> byFile = new TreeMap<>();
    Map<String, ListMultimap<String, Manifest>> byKind = new HashMap<>();
    Problems own = new Problems();
    for (Field document :
        Documents.read(new SourceFile(staged.root() + SUFFIX, yaml.getBytes(UTF_8)), own)) {
      if (document.value() instanceof MapValue object) {
        String origin = object.at("metadata").at("annotations").at(ORIGIN).text();
        StagedFiles.Original original = staged.lastNamedIn(origin);
        List<Manifest> sameKind =
            byKind
                .computeIfAbsent(
                    origin, any -> Multimaps.index(original.objects(), each -> each.type().kind()))
                .get(object.at("kind").text());
        if (selected.test(original.path())) {
          byFile
              .computeIfAbsent(original.path(), any -> new ArrayList<>())
              .add(
                  new Placed(
                      withoutOrigin(object), writtenAs(StoredObjects.name(object), sameKind)));
        }
      }
    }
    problems.addAll(own.errors());
    return byFile.entrySet().stream()
        .map(file -> new SourceFile(file.getKey() + SUFFIX, new BuiltFiles().list(file.getValue())))
        .toList();
  }

  /** A build can add a prefix and a suffix to the name. */
  private static @Nullable Field writtenAs(String name, List<Manifest> candidates) {
    return candidates.stream()
        .filter(each -> candidates.size() == 1 || name.contains(each.name()))
        .max(Comparator.comparingInt(each -> each.name().length()))
        .map(Manifest::root)
        .orElse(null);
  }

  private static MapValue withoutOrigin(MapValue object) {
    if (!(object.at("metadata") instanceof MapValue metadata
        && metadata.at("annotations") instanceof MapValue annotations)) {
      return object;
    }
    MapValue rest = annotations.without(ORIGIN);
    return object.with(
        "metadata",
        rest.size() == 0 ? metadata.without("annotations") : metadata.with("annotations", rest));
  }

  private byte[] list(List<Placed> objects) {
    text.append("{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [");
    objects.sort(Comparator.comparingInt(placed -> lineOf(placed.written)));
    for (int i = 0; i < objects.size(); i++) {
      startEntry(i, objects.get(i).written);
      write(objects.get(i).object, objects.get(i).written);
    }
    return text.append("]}").toString().getBytes(UTF_8);
  }

  /** What the build added comes after what was written. */
  private static int lineOf(@Nullable Field written) {
    return written == null ? Integer.MAX_VALUE : written.location().line();
  }

  private void startEntry(int index, @Nullable Field written) {
    text.append(index == 0 ? "" : ",");
    for (; written != null && line < lineOf(written); line++) {
      text.append('\n');
    }
  }

  private void write(Value value, @Nullable Field written) {
    if (value instanceof MapValue map) {
      List<String> keys =
          map.keys().stream()
              .sorted(Comparator.comparingInt(key -> lineOf(member(written, key))))
              .toList();
      text.append('{');
      for (int i = 0; i < keys.size(); i++) {
        Field member = member(written, keys.get(i));
        startEntry(i, member);
        text.append(Json.text(new StringValue(keys.get(i)))).append(':');
        write(map.at(keys.get(i)), member);
      }
      text.append('}');
    } else if (value instanceof ListValue list) {
      List<Field> items =
          written != null && written.value() instanceof ListValue ? written.list() : List.of();
      text.append('[');
      for (int i = 0; i < list.size(); i++) {
        Field item = i < items.size() ? items.get(i) : null;
        startEntry(i, item);
        write(list.get(i), item);
      }
      text.append(']');
    } else {
      text.append(Json.text(value));
    }
  }

  private static @Nullable Field member(@Nullable Field written, String key) {
    return written != null && written.has(key) ? written.get(key) : null;
  }
}
