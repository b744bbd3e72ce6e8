package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.image.ImageRequirement;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageExtractor;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A linked {@code verifyImages} rule. It finds the images that {@link ImagePinner} and {@link
 * ImageValidator} must check.
 */
final class ImageRule {
  /** An image of the request, and an item of the rule that covers it. */
  record Covered(
      VerifyImagesBody.Item item, ImageReader reader, ImageField field, ImageInfo image) {}

  /** The rules of a policy set, in their order. */
  private record InSet(List<ImageRule> rules) {
    static InSet of(LinkContext context) {
      return new InSet(
          context.inSet(ImageValidator.Part.class).stream()
              .map(part -> new ImageRule(part.rule(), context, List.of(), List.of()))
              .toList());
    }
  }

  private final ClassicRule<VerifyImagesBody> written;
  private final LinkedRule head;
  private final Requirements requirements;

  /** One for each item. */
  private final List<ImageReader> readers;

  /** The rules before it, if only the first that applies counts. */
  private final List<ImageRule> earlier;

  /** The set's rules, if one of its items relies on them. */
  private final List<ImageRule> others;

  private ImageRule(
      ClassicRule<VerifyImagesBody> written,
      LinkContext context,
      List<ImageRule> earlier,
      List<ImageRule> others) {
    this.written = written;
    this.head = written.head().without(Operation.DELETE).without(Operation.CONNECT).link(context);
    this.earlier = earlier;
    this.others = others;
    this.readers =
        body().items().stream()
            .map(item -> item.requirement().credentials().link(context))
            .toList();
    this.requirements =
        Stream.concat(
                readers.stream().map(ImageReader::requirements),
                Stream.concat(earlier.stream(), others.stream()).map(ImageRule::requirements))
            .reduce(
                head.requirements(body().reads()).and(body().requirements()), Requirements::and);
  }

  @SuppressWarnings("ReferenceEquality") // Two policies can have equal options.
  static ImageRule link(ClassicRule<VerifyImagesBody> rule, LinkContext context) {
    PolicyOptions policy = rule.head().policy();
    boolean relies = rule.body().items().stream().anyMatch(it -> it.requirement().reliesOnOthers());
    List<ImageRule> inSet =
        relies || policy.applyOne() ? context.shared(InSet.class, InSet::of).rules : List.of();
    List<ImageRule> earlier =
        inSet.stream()
            .filter(other -> policy.applyOne() && other.written.head().policy() == policy)
            .takeWhile(other -> other.written != rule)
            .toList();
    return new ImageRule(rule, context, earlier, relies ? inSet : List.of());
  }

  LinkedRule head() {
    return head;
  }

  VerifyImagesBody body() {
    return written.body();
  }

  Requirements requirements() {
    return requirements;
  }

  /**
   * Runs {@code check} on the covered images, if the rule applies and there are any.
   *
   * @param onError is told of each image that cannot be matched. The others are still checked.
   */
  RuleResult run(
      Evaluation evaluation,
      Consumer<RuleResult> onError,
      BiFunction<List<Covered>, RuleVariables, RuleResult> check) {
    return run(
        evaluation,
        variables -> {
          List<Covered> covered = covered(variables, onError);
          if (!covered.isEmpty() && earlier.stream().anyMatch(rule -> rule.applies(evaluation))) {
            return RuleResult.skip("applyRules is One, and an earlier rule applies");
          }
          return check.apply(covered, variables);
        });
  }

  private RuleResult run(Evaluation evaluation, Function<RuleVariables, RuleResult> body) {
    List<ImageExtractor> own = body().extractors().get(evaluation.request().target().type().kind());
    RuleVariables base = head.variables(evaluation);
    return head.run(
        evaluation,
        own == null ? base : base.withExtractors(own),
        variables -> {
          try {
            return body.apply(variables);
          } catch (VariableException error) {
            return RuleResult.error("failed to extract images", error);
          }
        });
  }

  private List<Covered> covered(RuleVariables variables, Consumer<RuleResult> onError) {
    List<Covered> covered = new ArrayList<>();
    variables
        .evaluation()
        .forEach(
            changedImages(variables),
            field -> {
              try {
                ImageInfo image = field.parse(variables.context());
                for (int i = 0; i < readers.size(); i++) {
                  VerifyImagesBody.Item item = body().items().get(i);
                  if (item.requirement().coverage(image, readers.get(i), variables)
                      == ImageRequirement.Coverage.COVERED) {
                    covered.add(new Covered(item, readers.get(i), field, image));
                  }
                }
              } catch (VariableException error) {
                onError.accept(RuleResult.error("failed to match images", error));
              }
            });
    return covered;
  }

  /** An update is judged only by the images that it brings, so that none is trapped. */
  private List<ImageField> changedImages(RuleVariables variables) {
    AdmissionRequest request = variables.evaluation().request();
    List<ImageExtractor> extractors = body().extractorsOf(request.target().type().kind());
    List<ImageField> images =
        ImageExtractor.findAll(extractors, request.object(), variables.context());
    if (request.oldObject().isNull()) {
      return images;
    }
    try {
      List<ImageField> changed =
          ImageField.changed(
              images, ImageExtractor.findAll(extractors, request.oldObject(), variables.context()));
      return changed.size() < images.size() && entersScope(variables.evaluation())
          ? images
          : changed;
    } catch (VariableException malformed) {
      return images;
    }
  }

  /** Whether the rule left the old object out, for a label say, and so never saw its images. */
  private boolean entersScope(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    return request.target().subResource().isEmpty()
        && !holds(evaluation.with(request.withObject(request.oldObject())), variables -> true);
  }

  private boolean applies(Evaluation evaluation) {
    return holds(
        evaluation,
        variables ->
            !head.isExcepted(variables.evaluation(), variables)
                && !covered(variables, error -> {}).isEmpty());
  }

  /** Whether some rule of the set verifies the image for this request, or skips it by name. */
  boolean isVerifiedInSet(ImageInfo image, Evaluation evaluation) {
    return others.stream()
        .anyMatch(rule -> rule.holds(evaluation, variables -> rule.accepts(image, variables)));
  }

  private boolean accepts(ImageInfo image, RuleVariables variables) {
    for (int i = 0; i < readers.size(); i++) {
      ImageRequirement requirement = body().items().get(i).requirement();
      ImageReader reader = readers.get(i);
      ImageRequirement.Coverage coverage =
          requirement.hasAttestors()
              ? requirement.coverage(image, reader, variables)
              : ImageRequirement.Coverage.OTHER;
      if (coverage == ImageRequirement.Coverage.SKIPPED
          || (coverage == ImageRequirement.Coverage.COVERED
              && requirement.failure(image, reader, variables) == null)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the rule matches the request, and the test then holds. */
  private boolean holds(Evaluation evaluation, Predicate<RuleVariables> test) {
    evaluation.steps().take(1);
    return head.evaluates(evaluation.request().target())
        && run(
                evaluation.untraced(),
                variables -> test.test(variables) ? RuleResult.PASS : RuleResult.NONE)
            .applied();
  }
}
