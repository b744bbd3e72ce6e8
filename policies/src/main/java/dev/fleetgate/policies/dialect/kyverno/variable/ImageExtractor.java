package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the image references at one path of an object. */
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

  /** One for each list of containers; none for a kind that is no workload. */
  public static List<ImageExtractor> standard(String kind) {
    return switch (kind) {
      case "Pod" -> POD;
      case "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet" ->
          CONTROLLER;
      case "CronJob" -> CRON_JOB;
      default -> List.of();
    };
  }

  public String name() {
    return name;
  }

  /** Throws {@link VariableException} if the object has another shape than a path expects. */
  public static List<ImageField> findAll(
      List<ImageExtractor> extractors, Value object, JmesPathContext context) {
    List<ImageField> found = new ArrayList<>();
    try {
      for (ImageExtractor extractor : extractors) {
        extractor.find(object, new ArrayList<>(), found, context);
      }
    } catch (JmesPathException limit) {
      throw VariableException.of("failed to extract images: ", limit);
    }
    return found;
  }

  /**
   * The variable {@code images}: by the extractor's name, and then by each image's key. Throws
   * {@link VariableException}.
   */
  static MapValue variable(List<ImageExtractor> extractors, Value object, JmesPathContext context) {
    Map<String, MapValue.Builder> byList = new LinkedHashMap<>();
    for (ImageField image : findAll(extractors, object, context)) {
      byList
          .computeIfAbsent(image.list(), unused -> MapValue.builder())
          .put(image.key(), describe(image.parse(context), image.pointer()));
    }
    MapValue.Builder all = MapValue.builder();
    byList.forEach((list, images) -> all.put(list, images.build()));
    return all.build();
  }

  private void find(Value value, List<String> at, List<ImageField> found, JmesPathContext context) {
    context.work(1);
    int depth = at.size();
    boolean each = depth < path.size() && path.get(depth).equals("*");
    if (value.isNull()) {
      return;
    } else if (each && value instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        descend(Integer.toString(i), list.get(i), at, found, context);
      }
    } else if (!(value instanceof MapValue map)) {
      throw new VariableException(
          "invalid image config at " + Excerpts.shorten(ImageField.pointerOf(at)));
    } else if (each) {
      map.forEach((key, member) -> descend(key, member, at, found, context));
    } else if (depth < path.size()) {
      descend(path.get(depth), map.at(path.get(depth)), at, found, context);
    } else {
      add(map, ImmutableList.<String>builder().addAll(at).add(imageField).build(), found, context);
    }
  }

  private void descend(
      String key, Value member, List<String> at, List<ImageField> found, JmesPathContext context) {
    context.scan(key.length());
    at.add(key);
    find(member, at, found, context);
    at.remove(at.size() - 1);
  }

  private void add(
      MapValue holder, List<String> at, List<ImageField> found, JmesPathContext context) {
    if (!keyField.isEmpty() && !(holder.at(keyField) instanceof StringValue)) {
      throw new VariableException(
          "invalid key for the image at " + Excerpts.shorten(ImageField.pointerOf(at)));
    }
    Value written = holder.at(imageField);
    context.scan(written.text().length());
    if (written.text().isBlank()) {
      return;
    }
    Value image = conversion == null ? written : conversion.search(written, context);
    if (!(image instanceof StringValue)) {
      throw new VariableException("the jmesPath of an image extractor must produce a string");
    }
    long pointerLength = 0;
    for (String key : at) {
      pointerLength += key.length() + 1L;
    }
    context.allocate(512 + pointerLength + 4L * image.text().length());
    String key = keyField.isEmpty() ? ImageField.pointerOf(at) : holder.at(keyField).text();
    found.add(new ImageField(name, key, at, image.text()));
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
