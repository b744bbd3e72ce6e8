package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.Patcher;
import dev.fleetgate.policies.dialect.shared.ValidationCheck;
import dev.fleetgate.policies.language.cel.CelSyntax;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NativeMatch;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.export.RequestTerms;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes a ValidatingPolicy or a MutatingPolicy as one of Kubernetes' own. Where autogen has
 * rewritten an expression, the native one chooses among the variants by the request's resource.
 */
final class NativeCelPolicy {
  private static final String NAMESPACE_OBJECT = "namespaceObject";
  private static final MatchRule NAMESPACES =
      MatchRule.ofResource(EnumSet.allOf(Operation.class), "", "namespaces/*");

  private NativeCelPolicy() {}

  static NativeForm ofValidator(CelPolicyMatch match, Variants<ValidatingBody> bodies)
      throws NotExportableException {
    CelChecks written = bodies.written().checks();
    refuseOwnFunction(bodies.written().ownFunction());
    if (written.checks().isEmpty()) {
      throw new NotExportableException("it has no validations");
    } else if (written.ignoreErrors() && !written.conditions().expressions().isEmpty()) {
      throw new NotExportableException(
          "Kyverno's failurePolicy Ignore covers its match conditions but not its validations, and"
              + " the API server's covers both");
    }
    Writer writer = new Writer(match);
    List<NativeForm.Check> checks = new ArrayList<>();
    for (int i = 0; i < written.checks().size(); i++) {
      int index = i;
      checks.add(writer.check(bodies.map(body -> body.checks().checks().get(index))));
    }
    return form(
        match,
        writer.named(bodies.map(body -> body.checks().conditions().nativeForm())),
        writer.named(bodies.map(ValidatingBody::variables)),
        new NativeForm.Checks(checks, List.of(), false),
        false);
  }

  static NativeForm ofMutator(CelPolicyMatch match, Variants<MutatingBody> bodies)
      throws NotExportableException {
    MutatingBody body = bodies.written();
    boolean ignoreErrors = match.head().ignoreErrors();
    refuseOwnFunction(body.ownFunction());
    if (!bodies.generated().isEmpty()) {
      throw new NotExportableException(
          "autogen extends it to controllers, for which its errors are ignored; set"
              + " autogen.podControllers.controllers to []");
    } else if (ignoreErrors && body.patchers().size() > 1) {
      throw new NotExportableException(
          "after an error Kyverno drops all of its mutations, and the API server only that one");
    } else if (anyReads(body.conditions().nativeForm(), "variables")) {
      throw new NotExportableException(
          "its match conditions read variables, which those of a native mutator cannot");
    }
    List<NativeForm.Patch> patches = body.patchers().stream().map(Patcher::nativeForm).toList();
    return form(
        match,
        body.conditions().nativeForm(),
        body.variables(),
        new NativeForm.Patches(patches),
        ignoreErrors);
  }

  private static NativeForm form(
      CelPolicyMatch match,
      List<NamedExpression> conditions,
      List<NamedExpression> variables,
      NativeForm.Body body,
      boolean ignoreErrors)
      throws NotExportableException {
    MatchResources resources = match.head().match();
    if (Stream.concat(resources.rules().stream(), resources.exclusions().stream())
        .anyMatch(rule -> !rule.names().isEmpty() && rule.toMatchRule().coversCreation())) {
      throw new NotExportableException(
          "Kyverno also compares its resourceNames with generateName, and the API server does not");
    } else if (anyReads(conditions, NAMESPACE_OBJECT)) {
      throw new NotExportableException(
          "its match conditions read namespaceObject, which the API server does not give them");
    }
    List<NamedExpression> filters =
        new ArrayList<>(match.config().nativeFilters(resources.matchRules()));
    CelPolicyHead.Identity identity = match.head().identity();
    if (identity.namespaced()) {
      String own = RequestTerms.NAMESPACE + " == " + CelSource.string(identity.namespace());
      filters.add(new NamedExpression("own-namespace", own));
    }
    NativeForm form =
        new NativeForm(
            new NativeForm.Resources(resources.nativeForm(), NativeMatch.EVERYTHING),
            filters,
            NativeForm.FixedParams.NONE,
            conditions,
            variables,
            body,
            ignoreErrors);
    for (CelSyntax syntax : CelSyntax.ofAll(form.expressions())) {
      refuseOtherInputs(syntax, match);
    }
    return form;
  }

  private static void refuseOwnFunction(String name) throws NotExportableException {
    if (!name.isEmpty()) {
      String shown = name.replace("@min", "least").replace("@max", "greatest");
      throw new NotExportableException("it calls " + shown + "(), which the API server lacks");
    }
  }

  /** See {@link KyvernoInputs}. */
  private static void refuseOtherInputs(CelSyntax syntax, CelPolicyMatch match)
      throws NotExportableException {
    if (syntax.reads(KyvernoEnvironment.EXCEPTIONS)) {
      throw new NotExportableException("it reads the values that its PolicyExceptions allow");
    } else if (syntax.fieldsOf("request").contains(CelSyntax.WHOLE)) {
      throw new NotExportableException(
          "it uses request as a whole, which has more fields in Kyverno");
    } else if (syntax.reads(NAMESPACE_OBJECT)
        && match.matchRules().stream().anyMatch(rule -> rule.intersect(NAMESPACES).isPresent())) {
      throw new NotExportableException(
          "it matches Namespaces and reads namespaceObject, which the API server leaves null for"
              + " them");
    }
    Set<String> fields = syntax.fieldsOf("object");
    if (match.matchRules().stream().anyMatch(NativeCelPolicy::coversConnections)
        && (fields.contains("metadata") || fields.contains(CelSyntax.WHOLE))) {
      throw new NotExportableException(
          "it reads the metadata of a CONNECT's options, which only Kyverno fills in");
    }
  }

  /** Only a subresource can be connected to. */
  private static boolean coversConnections(MatchRule rule) {
    return rule.operations().contains(Operation.CONNECT)
        && rule.resources().stream().anyMatch(path -> path.contains("/"));
  }

  private static boolean anyReads(List<NamedExpression> expressions, String name)
      throws NotExportableException {
    return CelSyntax.ofAll(expressions.stream().map(NamedExpression::expression)).stream()
        .anyMatch(syntax -> syntax.reads(name));
  }

  /** Joins the variants of a validator's expressions. */
  private record Writer(CelPolicyMatch match) {
    List<NamedExpression> named(Variants<List<NamedExpression>> lists)
        throws NotExportableException {
      List<NamedExpression> joined = new ArrayList<>();
      for (NamedExpression each : lists.written()) {
        int index = joined.size();
        joined.add(
            new NamedExpression(
                each.name(), join(lists.map(list -> list.get(index).expression()))));
      }
      return joined;
    }

    NativeForm.Check check(Variants<ValidationCheck> checks) throws NotExportableException {
      ValidationCheck written = checks.written();
      boolean computed =
          written.messageExpression() != null
              || checks.all().anyMatch(each -> !each.message().equals(written.message()));
      return new NativeForm.Check(
          join(checks.map(each -> each.expression().source())),
          written.message().strip(),
          computed ? join(checks.map(Writer::messageSource)) : "",
          written.status().reason());
    }

    private static String messageSource(ValidationCheck check) {
      return check.messageExpression() == null
          ? CelSource.string(check.message())
          : check.messageExpression().source();
    }

    private String join(Variants<String> sources) throws NotExportableException {
      String joined = sources.written();
      if (sources.all().distinct().count() > 1) {
        joined = CelSource.enclosed(joined);
        for (Map.Entry<CelAutogen, String> variant : sources.generated().entrySet()) {
          List<String> resources =
              match.head().controllers().stream()
                  .filter(resource -> CelAutogen.of(resource) == variant.getKey())
                  .toList();
          joined =
              CelSource.choose(
                  "request.resource.resource in " + CelSource.strings(resources),
                  CelSource.enclosed(variant.getValue()),
                  joined);
        }
      }
      joined = orEmpty(joined, "oldObject");
      boolean deletes =
          match.matchRules().stream()
              .anyMatch(rule -> rule.operations().contains(Operation.DELETE));
      return deletes ? orEmpty(joined, "object") : joined;
    }

    private static String orEmpty(String source, String name) throws NotExportableException {
      return CelSyntax.of(source)
          .replace(name, CelSource.choose(name + " != null", name, "dyn({})"));
    }
  }
}
