package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNull;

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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The images of one object, as an ImageValidatingPolicy sees them.
 *
 * @param byName the variable {@code images}
 * @param fields where they are written, as far as that is known
 */
record ImageLists(Map<String, List<String>> byName, List<ImageField> fields) {
  /** Those of the request's object, and those among them that an update brings. */
  record OfRequest(ImageLists all, ImageLists changed) {
    /** Throws {@link ImageException} and {@link VariableException}. */
    static OfRequest of(ImagePolicyBody body, KyvernoInputs inputs) {
      ImageLists all = find(body, inputs);
      if (inputs.evaluation().request().oldObject().isNull()) {
        return new OfRequest(all, all);
      }
      try {
        return new OfRequest(all, all.without(find(body, inputs.ofOldObject())));
      } catch (ImageException | VariableException malformed) {
        return new OfRequest(all, all);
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
              if (standard.isEmpty()) {
                new Search(name, Set.copyOf(images), fields, steps)
                    .in(request.object().at("spec"), List.of("spec"));
              }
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

  /** An expression does not tell where it found an image, so the text is looked for. */
  private record Search(String list, Set<String> images, List<ImageField> found, Steps steps) {
    void in(Value value, List<String> path) {
      steps.take(1 + path.size() / 4);
      if (value instanceof MapValue map) {
        map.forEach((key, member) -> in(member, below(path, key)));
      } else if (value instanceof ListValue items) {
        for (int i = 0; i < items.size(); i++) {
          in(items.get(i), below(path, Integer.toString(i)));
        }
      } else if (value instanceof StringValue text && images.contains(text.value())) {
        found.add(new ImageField(list, "", path, text.value()));
      }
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

  /** A new set with each image. */
  Set<String> distinct() {
    Set<String> all = new LinkedHashSet<>();
    byName.values().forEach(all::addAll);
    return all;
  }

  /** With only the images that pass the test. Those of the {@code unnamed} lists are containers. */
  Value asVariable(Predicate<String> matches, Set<String> unnamed) {
    MapValue.Builder lists = MapValue.builder();
    byName.forEach(
        (name, own) -> {
          Stream<String> added =
              name.equals("containers")
                  ? fields.stream()
                      .filter(field -> unnamed.contains(field.list()))
                      .map(ImageField::image)
                  : Stream.empty();
          lists.put(
              name,
              ListValue.ofStrings(Stream.concat(own.stream(), added).filter(matches).toList()));
        });
    return lists.build();
  }
}
