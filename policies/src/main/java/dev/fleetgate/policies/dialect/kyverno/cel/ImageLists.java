package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageExtractor;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The images of one object, as an ImageValidatingPolicy sees them.
 *
 * @param byName the variable {@code images}
 * @param fields where they are written, as far as that is known
 */
record ImageLists(Map<String, List<String>> byName, List<ImageField> fields) {
  /**
   * Those of the request's object, and those among them that an update brings.
   *
   * @param old null unless the request is an update of an object whose images can be read
   */
  record OfRequest(ImageLists all, ImageLists changed, @Nullable ImageLists old) {
    /** Throws {@link ImageException} and {@link VariableException}. */
    static OfRequest of(ImagePolicyBody body, KyvernoInputs inputs) {
      ImageLists all = find(body, inputs);
      if (inputs.evaluation().request().oldObject().isNull()) {
        return new OfRequest(all, all, null);
      }
      try {
        ImageLists old = find(body, inputs.ofOldObject());
        return new OfRequest(all, all.without(old), old);
      } catch (ImageException | VariableException malformed) {
        return new OfRequest(all, all, null);
      }
    }
  }

  private static ImageLists find(ImagePolicyBody body, KyvernoInputs inputs) {
    AdmissionRequest request = inputs.evaluation().request();
    Steps steps = inputs.evaluation().steps();
    List<ImageExtractor> standard = ImageExtractor.standard(request.target().type().kind());
    List<ImageField> fields =
        ImageExtractor.findAll(standard, request.object(), inputs.jmesPathContext());
    Map<String, List<String>> byName = new LinkedHashMap<>();
    standard.forEach(list -> byName.put(list.name(), new ArrayList<>()));
    fields.forEach(field -> requireNonNull(byName.get(field.list())).add(field.image()));
    body.lists()
        .forEach(
            (name, expression) -> {
              List<String> images = evaluate(expression, inputs);
              byName.put(name, images);
              new Search(name, Set.copyOf(images), !standard.isEmpty(), fields, steps)
                  .in(request.object().at("spec"), List.of("spec"));
            });
    return new ImageLists(byName, fields);
  }

  private static List<String> evaluate(Expression expression, KyvernoInputs inputs) {
    CelResult result =
        new Activation(inputs, Activation.POLICY_BUDGET, inputs.evaluation().steps())
            .evaluate(expression);
    if (!(result instanceof CelResult.Ok ok)) {
      throw new ImageException(result.message());
    } else if (!(ok.value() instanceof ListValue list)
        || !list.items().stream().allMatch(StringValue.class::isInstance)) {
      throw new ImageException("an expression under images must give a list of strings");
    }
    return ok.value().items().stream().map(Value::text).toList();
  }

  /**
   * An expression does not tell where it found an image, so the text is looked for.
   *
   * @param inWorkload its containers are known, and only its volumes can hold other images
   */
  private record Search(
      String list, Set<String> images, boolean inWorkload, List<ImageField> found, Steps steps) {
    private static final Pattern IMAGE_KEY = Pattern.compile("(?i)image|^ref(?:erence)?$");

    void in(Value value, List<String> path) {
      steps.take(1 + path.size() / 4);
      if (value instanceof MapValue map) {
        map.forEach((key, member) -> in(member, below(path, key)));
      } else if (value instanceof ListValue items) {
        for (int i = 0; i < items.size(); i++) {
          in(items.get(i), below(path, Integer.toString(i)));
        }
      } else if (value instanceof StringValue text
          && images.contains(text.value())
          && isImage(text.value(), path)) {
        found.add(new ImageField(list, "", path, text.value()));
      }
    }

    /** A word such as {@code nginx} is often a name or a label too, which a digest would break. */
    private boolean isImage(String text, List<String> path) {
      int last = path.size() - 1;
      String key =
          path.get(CharMatcher.inRange('0', '9').matchesAllOf(path.get(last)) ? last - 1 : last);
      if (inWorkload) {
        return path.contains("volumes") && key.equals("reference");
      }
      return text.contains("/") || text.contains(":") || IMAGE_KEY.matcher(key).find();
    }

    private static List<String> below(List<String> path, String key) {
      return ImmutableList.<String>builder().addAll(path).add(key).build();
    }
  }

  /** An image is new to a list of containers if its own container did not have it. */
  private ImageLists without(ImageLists old) {
    List<ImageField> changed = ImageField.changed(fields, old.fields);
    Set<List<String>> moved =
        changed.stream()
            .map(each -> List.of(each.list(), each.image()))
            .collect(Collectors.toSet());
    Map<String, List<String>> rest = new LinkedHashMap<>();
    byName.forEach(
        (name, images) -> {
          Set<String> before = Set.copyOf(old.byName.getOrDefault(name, List.of()));
          rest.put(
              name,
              images.stream()
                  .filter(image -> !before.contains(image) || moved.contains(List.of(name, image)))
                  .toList());
        });
    return new ImageLists(rest, changed);
  }

  ImageLists except(Set<String> images) {
    if (images.isEmpty()) {
      return this;
    }
    Map<String, List<String>> rest = new LinkedHashMap<>();
    byName.forEach(
        (name, own) ->
            rest.put(name, own.stream().filter(each -> !images.contains(each)).toList()));
    return new ImageLists(
        rest, fields.stream().filter(each -> !images.contains(each.image())).toList());
  }

  /** A new set with each image. */
  Set<String> distinct() {
    Set<String> all = new LinkedHashSet<>();
    byName.values().forEach(all::addAll);
    return all;
  }

  /** The images of the policy's {@code unnamed} lists are containers too, if they match. */
  Value asVariable(ImagePolicyBody body, Predicate<String> matches) {
    Predicate<String> shown = body.images().skipsOthers() ? matches : image -> true;
    MapValue.Builder lists = MapValue.builder();
    byName.forEach(
        (name, own) -> {
          Stream<String> added =
              name.equals("containers")
                  ? fields.stream()
                      .filter(field -> body.unnamed().contains(field.list()))
                      .map(ImageField::image)
                      .filter(matches)
                  : Stream.empty();
          lists.put(
              name, ListValue.ofStrings(Stream.concat(own.stream().filter(shown), added).toList()));
        });
    return lists.build();
  }
}
