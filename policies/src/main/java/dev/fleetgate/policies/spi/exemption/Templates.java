package dev.fleetgate.policies.spi.exemption;

import com.google.common.collect.Iterables;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares objects with the templates from which controllers make them. */
final class Templates {
  private static final Pattern ORDINAL = Pattern.compile("[0-9]+");

  /** The Pods of an indexed Job have their index before the random letters. */
  private static final Pattern GENERATED = Pattern.compile("([0-9]+-)?[a-z0-9]{5}");

  /** A tag, a digest or both. A registry's port has a slash after it. */
  private static final Pattern IMAGE_VERSION = Pattern.compile("[:@][^/]{0,300}+$");

  private static final int MAX_GENERATED_LENGTH = 63;

  /** What is left of an owner's name in the longest generated name, at the least. */
  private static final int KEPT_LENGTH = 50;

  private Templates() {}

  /** Whether two Pod templates are equal, apart from these labels. */
  static boolean equal(Value one, Value other, List<String> addedLabels) {
    return one.at("spec").equals(other.at("spec"))
        && metadata(one, "annotations", List.of()).equals(metadata(other, "annotations", List.of()))
        && metadata(one, "labels", addedLabels).equals(metadata(other, "labels", addedLabels));
  }

  /** Whether two Pod templates have the same spec, apart from their images' tags and digests. */
  static boolean equalButForImageVersions(Value one, Value other) {
    return withoutImageVersions(one.at("spec")).equals(withoutImageVersions(other.at("spec")));
  }

  private static Value withoutImageVersions(Value spec) {
    MapValue result = spec instanceof MapValue members ? members : MapValue.EMPTY;
    for (String key : List.of("initContainers", "containers")) {
      result = result.with(key, ListValue.from(spec.at(key).items(), Templates::withRepository));
    }
    return result;
  }

  private static Value withRepository(Value container) {
    String repository = IMAGE_VERSION.matcher(container.at("image").text()).replaceFirst("");
    return container instanceof MapValue members
        ? members.with("image", new StringValue(repository))
        : container;
  }

  private static MapValue metadata(Value template, String member, List<String> without) {
    MapValue map =
        template.at("metadata").at(member) instanceof MapValue all ? all : MapValue.EMPTY;
    for (String key : without) {
      map = map.without(key);
    }
    return map;
  }

  /** Whether the Pod has a name that the owner's controller gives. */
  static boolean namesPod(WorkloadKind kind, Value owner, Value pod) {
    String prefix = StoredObjects.name(owner) + "-";
    String name = StoredObjects.name(pod);
    String suffix = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
    if (kind == WorkloadKind.STATEFUL_SET) {
      return ORDINAL.matcher(suffix).matches();
    }
    return GENERATED.matcher(suffix).matches()
        || (name.length() == MAX_GENERATED_LENGTH
            && prefix.startsWith(name.substring(0, KEPT_LENGTH)));
  }

  /**
   * Whether a stored Pod runs what the template says, with no more access to its node. Admission
   * adds defaults and sidecars and rewrites images, so the two are never equal.
   */
  static boolean fits(Value template, Value pod) {
    Value wanted = template.at("spec");
    Value spec = pod.at("spec");
    Map<String, Value> originals = new HashMap<>();
    containers(wanted).forEach(each -> originals.put(each.at("name").text(), each));
    Set<Value> hostVolumes =
        hostVolumes(spec).map(volume -> volume.at("name")).collect(Collectors.toSet());
    for (Value container : containers(spec)) {
      Value original = originals.remove(container.at("name").text());
      if (!(original == null ? isSidecar(container, hostVolumes) : runs(original, container))) {
        return false;
      }
    }
    return originals.isEmpty()
        && hostPaths(wanted).containsAll(hostPaths(spec))
        && Stream.of("hostNetwork", "hostPID", "hostIPC")
            .noneMatch(key -> gains(wanted, spec, key));
  }

  private static Iterable<Value> containers(Value spec) {
    return Iterables.concat(spec.at("initContainers").items(), spec.at("containers").items());
  }

  private static Stream<Value> hostVolumes(Value spec) {
    return spec.at("volumes").items().stream().filter(volume -> !volume.at("hostPath").isNull());
  }

  private static Set<Value> hostPaths(Value spec) {
    return hostVolumes(spec)
        .map(each -> each.at("hostPath").at("path"))
        .collect(Collectors.toSet());
  }

  private static boolean gains(Value original, Value actual, String flag) {
    return actual.at(flag) == BoolValue.TRUE && original.at(flag) != BoolValue.TRUE;
  }

  private static boolean isSidecar(Value container, Set<Value> hostVolumes) {
    return container.at("securityContext").at("privileged") != BoolValue.TRUE
        && container.at("volumeMounts").items().stream()
            .noneMatch(mount -> hostVolumes.contains(mount.at("name")));
  }

  private static boolean runs(Value original, Value container) {
    Value allowed = original.at("securityContext");
    Value context = container.at("securityContext");
    return isSameImage(original.at("image").text(), container.at("image").text())
        && original.at("command").items().equals(container.at("command").items())
        && original.at("args").items().equals(container.at("args").items())
        && !gains(allowed, context, "privileged")
        && new HashSet<>(allowed.at("capabilities").at("add").items())
            .containsAll(context.at("capabilities").at("add").items());
  }

  /** A mutator may have moved the image to a mirror, or pinned it to a digest. */
  private static boolean isSameImage(String original, String actual) {
    String wanted = original.substring(original.lastIndexOf('/') + 1);
    String image = actual.substring(actual.lastIndexOf('/') + 1);
    if (wanted.contains("@")) {
      return image.endsWith(wanted.substring(wanted.indexOf('@')));
    }
    String tagged = wanted.contains(":") ? wanted : wanted + ":latest";
    String untagged = tagged.substring(0, tagged.indexOf(':'));
    return image.equals(wanted)
        || image.equals(tagged)
        || image.startsWith(tagged + "@")
        || image.startsWith(untagged + "@");
  }

  /** The part of a workload's selector that is {@code matchLabels}. */
  static LabelSelector matchLabelsOf(Value workload) {
    List<LabelSelector.Requirement> requirements = new ArrayList<>();
    if (workload.at("spec").at("selector").at("matchLabels") instanceof MapValue labels) {
      for (String key : labels.keys().stream().sorted().toList()) {
        requirements.add(
            new LabelSelector.Requirement(
                key, LabelSelector.Operator.IN, List.of(labels.at(key).text())));
      }
    }
    return new LabelSelector(List.copyOf(requirements));
  }

  /**
   * Whether the claim has the name, labels and spec that a StatefulSet gives one. The name alone
   * does not tell: {@code data-my-db-0} could be of {@code my-db} or of {@code db}.
   */
  static boolean hasVolumeClaim(Value statefulSet, Value claim) {
    String name = StoredObjects.name(claim);
    String stem = name.substring(0, name.lastIndexOf('-'));
    return matchLabelsOf(statefulSet).matches(StoredObjects.labels(claim))
        && statefulSet.at("spec").at("volumeClaimTemplates").items().stream()
            .filter(
                each ->
                    stem.equals(StoredObjects.name(each) + "-" + StoredObjects.name(statefulSet)))
            .anyMatch(each -> asksForSameVolume(each.at("spec"), claim.at("spec")));
  }

  /** A claim may have grown since, and have got the default class. */
  private static boolean asksForSameVolume(Value template, Value spec) {
    Value storageClass = template.at("storageClassName");
    return (storageClass.isNull() || storageClass.equals(spec.at("storageClassName")))
        && Stream.of("accessModes", "selector")
            .allMatch(key -> template.at(key).equals(spec.at(key)));
  }
}
