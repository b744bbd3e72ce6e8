package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds image references in an object, for the variable {@code images}. */
public final class ImageExtractor {
  private static final List<ImageExtractor> POD = forContainersAt("/spec");
  private static final List<ImageExtractor> CONTROLLER = forContainersAt("/spec/template/spec");
  private static final List<ImageExtractor> CRON_JOB =
      forContainersAt("/spec/jobTemplate/spec/template/spec");

  private final String name;
  private final List<String> path;
  private final String keyField;
  private final String imageField;
  private final @Nullable VariableExpression conversion;

  /**
   * Takes the fields of an item of {@code imageExtractors}; those that it lacks are empty.
   *
   * @param path keys between slashes, where {@code *} is each item or member
   * @param value the field that holds the image; without it, the last key of the path
   * @param key the field that names the image; without it, its JSON pointer does
   */
  public ImageExtractor(String name, String path, String value, String key, String jmesPath) {
    List<String> keys = Splitter.on('/').trimResults().omitEmptyStrings().splitToList(path);
    boolean inPath = value.isEmpty() && !keys.isEmpty();
    this.name = name.isEmpty() ? "custom" : name;
    this.path = inPath ? keys.subList(0, keys.size() - 1) : keys;
    this.keyField = key;
    this.imageField = inPath ? keys.get(keys.size() - 1) : value;
    this.conversion = jmesPath.isEmpty() ? null : VariableExpression.compile(jmesPath);
  }

  private static List<ImageExtractor> forContainersAt(String spec) {
    return Stream.of("initContainers", "containers", "ephemeralContainers")
        .map(list -> new ImageExtractor(list, spec + "/" + list + "/*", "image", "name", ""))
        .toList();
  }

  static List<ImageExtractor> standard(String kind) {
    return switch (kind) {
      case "Pod" -> POD;
      case "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet" ->
          CONTROLLER;
      case "CronJob" -> CRON_JOB;
      default -> List.of();
    };
  }

  /** By the extractor's name, and then by each image's key. Throws {@link VariableException}. */
  static MapValue extractAll(
      List<ImageExtractor> extractors, Value object, JmesPathContext context) {
    MapValue.Builder all = MapValue.builder();
    for (ImageExtractor extractor : extractors) {
      MapValue.Builder images = MapValue.builder();
      try {
        extractor.extract(object, 0, "", images, context);
      } catch (JmesPathException limit) {
        throw VariableException.of("failed to extract images: ", limit);
      }
      MapValue found = images.build();
      if (found.size() > 0) {
        all.put(extractor.name, found);
      }
    }
    return all.build();
  }

  private void extract(
      Value value, int depth, String pointer, MapValue.Builder images, JmesPathContext context) {
    context.scan(pointer.length());
    boolean each = depth < path.size() && path.get(depth).equals("*");
    if (value.isNull()) {
      return;
    } else if (each && value instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        extract(list.get(i), depth + 1, pointer + "/" + i, images, context);
      }
    } else if (!(value instanceof MapValue map)) {
      throw new VariableException("invalid image config at " + Excerpts.shorten(pointer));
    } else if (each) {
      map.forEach(
          (key, member) -> extract(member, depth + 1, pointer + "/" + key, images, context));
    } else if (depth < path.size()) {
      String key = path.get(depth);
      extract(map.at(key), depth + 1, pointer + "/" + key, images, context);
    } else {
      add(map, (pointer.isEmpty() ? "/" : pointer) + "/" + imageField, images, context);
    }
  }

  private void add(
      MapValue holder, String pointer, MapValue.Builder images, JmesPathContext context) {
    if (!keyField.isEmpty() && !(holder.at(keyField) instanceof StringValue)) {
      throw new VariableException("invalid key for the image at " + Excerpts.shorten(pointer));
    }
    Value image = holder.at(imageField);
    context.scan(image.text().length());
    if (image.text().isBlank()) {
      return;
    }
    String reference = (conversion == null ? image : conversion.search(image, context)).text();
    ImageInfo info =
        ImageInfo.parse(reference, context.images(), context)
            .orElseThrow(
                () -> new VariableException("invalid image '" + Excerpts.shorten(reference) + "'"));
    context.allocate(512 + pointer.length() + 4L * reference.length());
    images.put(keyField.isEmpty() ? pointer : holder.at(keyField).text(), describe(info, pointer));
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
