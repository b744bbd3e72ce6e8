package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An image reference in an object.
 *
 * @param list the name of its extractor, such as {@code initContainers}
 * @param key what names it within that list, such as its container's name
 * @param path the keys and positions that lead to it
 */
public record ImageField(String list, String key, List<String> path, String image) {
  /** Those of {@code images} that the old object does not have under the same name. */
  public static List<ImageField> changed(List<ImageField> images, List<ImageField> old) {
    Set<List<String>> kept = old.stream().map(ImageField::identity).collect(Collectors.toSet());
    return images.stream().filter(each -> !kept.contains(each.identity())).toList();
  }

  private List<String> identity() {
    return List.of(list, key, image);
  }

  /** Throws {@link VariableException} if the reference is not valid. */
  public ImageInfo parse(JmesPathContext context) {
    try {
      return ImageInfo.parse(image, context.images(), context)
          .orElseThrow(
              () -> new VariableException("invalid image '" + Excerpts.shorten(image) + "'"));
    } catch (JmesPathException limit) {
      throw VariableException.of("failed to extract images: ", limit);
    }
  }

  String pointer() {
    return pointerOf(path);
  }

  /** As in Kyverno, the keys are not escaped. */
  static String pointerOf(List<String> path) {
    return path.isEmpty() ? "" : "/" + String.join("/", path);
  }

  /** The object in which it was found, with another reference in its place. */
  public MapValue replacedIn(MapValue object, String reference, Steps steps) {
    return (MapValue) replaced(object, 0, new StringValue(reference), steps);
  }

  private Value replaced(Value holder, int depth, Value reference, Steps steps) {
    if (depth == path.size()) {
      return reference;
    }
    String step = path.get(depth);
    if (holder instanceof MapValue map) {
      steps.take(1 + map.size() / 16);
      return map.with(step, replaced(map.at(step), depth + 1, reference, steps));
    }
    Value[] items = holder.items().toArray(Value[]::new);
    steps.take(1 + items.length / 16);
    int position = Integer.parseInt(step);
    items[position] = replaced(items[position], depth + 1, reference, steps);
    return ListValue.of(items);
  }
}
