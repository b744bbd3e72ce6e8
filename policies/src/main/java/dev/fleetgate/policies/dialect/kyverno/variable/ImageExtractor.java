package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** Finds the images of a workload's containers, for the variable {@code images}. */
final class ImageExtractor {
  private static final List<String> LISTS =
      List.of("initContainers", "containers", "ephemeralContainers");

  private ImageExtractor() {}

  /**
   * By the list of containers, and then by each container's name. Throws {@link VariableException}.
   */
  static MapValue imagesOf(Value object, JmesPathContext context) {
    List<String> path = pathOfPodSpec(object.at("kind").text());
    if (path.isEmpty()) {
      return MapValue.EMPTY;
    }
    Value spec = object;
    String pointer = "";
    for (String key : path) {
      spec = member(spec, pointer, key);
      pointer += "/" + key;
    }
    MapValue.Builder all = MapValue.builder();
    for (String list : LISTS) {
      try {
        MapValue found = imagesIn(member(spec, pointer, list), pointer + "/" + list, context);
        if (found.size() > 0) {
          all.put(list, found);
        }
      } catch (JmesPathException limit) {
        throw VariableException.of("failed to extract images: ", limit);
      }
    }
    return all.build();
  }

  /** Empty for a kind that has none. */
  private static List<String> pathOfPodSpec(String kind) {
    return switch (kind) {
      case "Pod" -> List.of("spec");
      case "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet" ->
          List.of("spec", "template", "spec");
      case "CronJob" -> List.of("spec", "jobTemplate", "spec", "template", "spec");
      default -> List.of();
    };
  }

  private static Value member(Value holder, String pointer, String key) {
    if (!holder.isNull() && !(holder instanceof MapValue)) {
      throw new VariableException("invalid image config at " + Excerpts.shorten(pointer));
    }
    return holder.at(key);
  }

  private static MapValue imagesIn(Value containers, String pointer, JmesPathContext context) {
    MapValue.Builder images = MapValue.builder();
    if (containers instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        add(list.get(i), pointer + "/" + i, images, context);
      }
    } else if (containers instanceof MapValue map) {
      map.forEach((key, container) -> add(container, pointer + "/" + key, images, context));
    } else if (!containers.isNull()) {
      throw new VariableException("invalid image config at " + pointer);
    }
    return images.build();
  }

  private static void add(
      Value container, String at, MapValue.Builder images, JmesPathContext context) {
    String reference = member(container, at, "image").text();
    String pointer = at + "/image";
    context.scan((long) pointer.length() + reference.length());
    if (!container.isNull() && !(container.at("name") instanceof StringValue)) {
      throw new VariableException("invalid key for the image at " + Excerpts.shorten(pointer));
    } else if (reference.isBlank()) {
      return;
    }
    ImageInfo info =
        ImageInfo.parse(reference, context.images(), context)
            .orElseThrow(
                () -> new VariableException("invalid image '" + Excerpts.shorten(reference) + "'"));
    context.allocate(512 + pointer.length() + 4L * reference.length());
    images.put(container.at("name").text(), describe(info, pointer));
  }

  private static MapValue describe(ImageInfo info, String pointer) {
    // A host name with an underscore parses as part of the path; Kyverno takes it back out.
    int slash = info.path().indexOf('/');
    boolean hostInPath = info.registry().isEmpty() && info.path().lastIndexOf('_', slash) >= 0;
    return MapValue.builder()
        .putUnlessEmpty("registry", hostInPath ? info.path().substring(0, slash) : info.registry())
        .put("name", info.name())
        .put("path", hostInPath ? info.path().substring(slash + 1) : info.path())
        .putUnlessEmpty("tag", info.tag())
        .putUnlessEmpty("digest", info.digest())
        .put("reference", info.reference())
        .put("referenceWithTag", info.referenceWithTag())
        .put("jsonPointer", pointer)
        .build();
  }
}
