package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.cel.common.types.SimpleType;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageSpellings;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelEnvironment;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.CelVariable;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionCompiler;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.language.cel.library.CelLibrary;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoGlob;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An ImageValidatingPolicy's {@code matchImageReferences}. Without any, every image matches.
 *
 * @param skipsOthers the validations do not see the other images. Kyverno 1.17.1 shows them,
 *     without signatures, and so the usual policy denies them.
 */
record ImageMatch(List<Regex> globs, List<Expression> expressions, boolean skipsOthers) {
  private static final String ANNOTATION = "fleetgate.dev/unmatched-images";
  private static final CelEnvironment ENVIRONMENT =
      CelEnvironment.BASE
          .with(CelLibrary.EXTENSIONS)
          .with(CelLibrary.of(ImageLibrary::define))
          .with(new CelVariable("ref", SimpleType.STRING));

  static ImageMatch read(Field list, Manifest policy) {
    Expressions compiler = new Expressions(new ExpressionCompiler(ENVIRONMENT), true);
    List<Regex> globs = new ArrayList<>();
    List<Expression> expressions = new ArrayList<>();
    for (Field item : list.list()) {
      Field glob = item.keys("glob", "expression").get("glob");
      if (glob.present() == item.get("expression").present()) {
        item.error("needs exactly one of glob and expression");
      } else if (glob.present()) {
        readGlob(glob).ifPresent(globs::add);
      } else {
        compiler.compile(item.get("expression"), ExpressionKind.BOOL).ifPresent(expressions::add);
      }
    }
    Field others = policy.root().get("metadata").get("annotations").get(ANNOTATION);
    boolean skips = others.oneOf(List.of("Keep", "Skip")).equals("Skip");
    return new ImageMatch(
        List.copyOf(globs), List.copyOf(expressions), skips && !list.value().items().isEmpty());
  }

  private static Optional<Regex> readGlob(Field glob) {
    try {
      Optional<String> source = GoGlob.toRegex(glob.requiredString(), ".");
      if (source.isEmpty()) {
        glob.error("is not a valid glob");
      }
      return source.map(text -> Regex.compile(text, steps -> {}));
    } catch (InvalidRegex | OversizedRegex invalid) {
      glob.error("is not a valid glob, or is too large");
      return Optional.empty();
    }
  }

  /**
   * An image that matched by its tag still matches once it is pinned. Throws {@link
   * ImageException}.
   */
  boolean matches(String image, Steps steps) {
    if ((globs.isEmpty() && expressions.isEmpty()) || matchesPinned(image, steps)) {
      return true;
    }
    ImageInfo info = ImageInfo.parse(image, ImageDefaults.STANDARD, steps::take).orElse(null);
    if (info == null) {
      return false;
    }
    // An expression can exclude a name, and would then match any other spelling of it.
    String usual = ImageSpellings.withUsualHost(image, info);
    return (!usual.equals(image) && matchesPinned(usual, steps))
        || ImageSpellings.withShortNames(info).stream().anyMatch(each -> matchesGlob(each, steps));
  }

  private boolean matchesPinned(String image, Steps steps) {
    int at = image.indexOf('@');
    return matchesText(image, steps) || (at > 0 && matchesText(image.substring(0, at), steps));
  }

  private boolean matchesGlob(String image, Steps steps) {
    return globs.stream().anyMatch(glob -> glob.matcher(image, steps::take).find());
  }

  private boolean matchesText(String image, Steps steps) {
    if (matchesGlob(image, steps)) {
      return true;
    }
    for (Expression expression : expressions) {
      CelResult result =
          new Activation(ref -> new StringValue(image), Activation.MATCH_CONDITIONS_BUDGET, steps)
              .evaluate(expression);
      if (!(result instanceof CelResult.Ok ok)) {
        throw new ImageException(result.message());
      } else if (ok.value() == BoolValue.TRUE) {
        return true;
      }
    }
    return false;
  }
}
