package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A constraint with its template. It evaluates the request's object, and each one expanded from it.
 *
 * @param onExpanded the actions on an expanded object; if empty, none is evaluated
 * @param passesEveryCreation with its parameters it cannot fail a CREATE; set only for an audit
 * @param manifest the constraint, with the defaults of its parameters
 */
record BoundConstraint(
    String constraint,
    Template template,
    Match match,
    Set<Finding.Action> actions,
    Set<Finding.Action> onExpanded,
    List<MatchRule> matchRules,
    boolean passesEveryCreation,
    TemplateCode.Bound code,
    MapValue manifest,
    GatekeeperEnvironment environment,
    Location location)
    implements Validator, Exportable {

  @Override
  public String name() {
    return template.kind() + "/" + constraint;
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return !actions.isEmpty()
        && template.handles(target.operation())
        && (match.mayMatch(target.type(), Match.Source.ORIGINAL)
            || mayMatchGenerated(target.type()));
  }

  @Override
  public String mismatchReason(Target target) {
    if (actions.isEmpty()) {
      return "its scopedEnforcementActions name no action for this enforcement point";
    }
    return template.handles(target.operation())
        ? Mismatch.ofType(match, target.type(), Match.Source.ORIGINAL)
        : "the template's operations are "
            + MismatchMessages.list(template.operations())
            + ", but this is "
            + target.operation();
  }

  @Override
  public Requirements requirements() {
    return actions.isEmpty()
        ? Requirements.NONE
        : new Requirements(code.reads(), template.code().requiredAccess());
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return match.mayMatchIn(namespace)
        && !environment.exclusions().excludes(environment.validation(), namespace);
  }

  @Override
  public Optional<NotAuditable> notAuditable() {
    if (actions.isEmpty()) {
      return Optional.empty();
    }
    // Gatekeeper's audit disregards these, and so finds that every object breaks a ban on DELETE.
    if (!template.handles(Operation.CREATE)) {
      return Optional.of(
          new NotAuditable("it judges only " + String.join(", ", template.operations()), true));
    }
    Optional<NotAuditable> live =
        NotAuditable.of(matchRules()).or(template.code().analysis()::notAuditable);
    if (passesEveryCreation && live.filter(NotAuditable::wholly).isEmpty()) {
      return Optional.of(new NotAuditable("with its parameters, it cannot fail on CREATE", true));
    }
    Optional<Location> unsynced = code.unsynced();
    if (unsynced.isEmpty() || live.filter(NotAuditable::wholly).isPresent()) {
      return live;
    }
    // It runs as in admission, but its count must be marked as made without the inventory.
    return Optional.of(
        new NotAuditable(
            live.map(part -> part.reason() + "; ").orElse("")
                + "what it reads from data.inventory at "
                + unsynced.get()
                + " is not synced",
            false));
  }

  @Override
  public boolean canDeny(Target target) {
    return actions.contains(Finding.Action.DENY)
        || environment.expander().deniedFrom(target.type()).anyMatch(this::matchesExpanded);
  }

  @Override
  public boolean canEverDeny() {
    Expander expander = environment.expander();
    return actions.contains(Finding.Action.DENY)
        || expander.parents().flatMap(expander::deniedFrom).anyMatch(this::matchesExpanded);
  }

  @Override
  public boolean canWarn() {
    return actions.contains(Finding.Action.WARN);
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    if (!(template.code() instanceof CelCode cel)) {
      throw new NotExportableException("it is written in Rego");
    } else if (environment.expander().parents().anyMatch(this::mayMatchGenerated)) {
      throw new NotExportableException("it judges objects that an ExpansionTemplate generates");
    }
    return NativeConstraint.of(this, cel.checks());
  }

  @Override
  public Validation validate(Evaluation whole) {
    Evaluation evaluation = GatekeeperReviews.ofRequest(whole);
    if (environment.exclusions().excludesByName(environment.validation(), evaluation)) {
      return Validation.NOTHING;
    }
    List<Finding> findings = new ArrayList<>();
    try {
      evaluate(evaluation, Match.Source.ORIGINAL, "", actions, findings);
      for (Expander.Generated generated : generated(evaluation)) {
        Expansion by = generated.by();
        evaluate(
            generated.review(),
            Match.Source.GENERATED,
            "[Implied by " + by.name() + "] ",
            by.action().map(Set::of).orElse(onExpanded),
            findings);
      }
    } catch (InternalFailure failure) {
      return new Validation(List.of(failure.finding(location)), List.of());
    }
    if (evaluation.tracer().wanted()) {
      // The last resort: it could match only a generated object, and there was none.
      evaluation
          .tracer()
          .excluded(
              mismatchReason(evaluation.request().target())
                  + ", and no object that it matches was generated");
    }
    return findings.isEmpty() ? Validation.NOTHING : new Validation(findings, List.of());
  }

  /** The mutators of an expansion may read facts, so it is made only if it can matter. */
  private List<Expander.Generated> generated(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    Expander expander = environment.expander();
    if (!expander.expands(request.target().requestedType())
        || !mayMatchGenerated(request.target().type())) {
      return List.of();
    }
    Mismatch ofPlace = match.scopeMismatch(request);
    if (ofPlace != null) {
      if (evaluation.tracer().wanted()) {
        Value subject = ReviewInput.subject(request);
        evaluation
            .tracer()
            .excluded(ofPlace.describe(match, evaluation, subject, Match.Source.GENERATED));
      }
      return List.of();
    }
    return optsOut(evaluation) ? List.of() : expander.expand(evaluation).objects();
  }

  private boolean optsOut(Evaluation evaluation) {
    return environment.exclusions().optsOut(environment.validation(), evaluation);
  }

  private boolean mayMatchGenerated(ObjectType parent) {
    return environment.expander().generatedFrom(parent).anyMatch(this::matchesExpanded);
  }

  private boolean matchesExpanded(ObjectType type) {
    return !onExpanded.isEmpty() && match.mayMatch(type, Match.Source.GENERATED);
  }

  /** Traces a mismatch, except one of type, as an expanded object may still match. */
  private void noteMismatch(Evaluation review, Match.Source origin, String prefix) {
    AdmissionRequest request = review.request();
    Value object = request.latestObject();
    Mismatch mismatch = match.mismatch(review, object, origin);
    if (mismatch != null && mismatch != Mismatch.TYPE) {
      review.tracer().excluded(prefix + mismatch.describe(match, review, object, origin));
    }
  }

  private void evaluate(
      Evaluation review,
      Match.Source origin,
      String prefix,
      Set<Finding.Action> findingActions,
      List<Finding> findings)
      throws InternalFailure {
    AdmissionRequest request = review.request();
    boolean bare = request.object().isNull() && request.oldObject().isNull();
    boolean matches =
        bare
            ? match.mayMatch(request.target().type(), origin)
                && match.scopeMismatch(request) == null
            : match.matches(review, request.object(), origin)
                || match.matches(review, request.oldObject(), origin);
    if (!matches) {
      if (review.tracer().wanted()) {
        noteMismatch(review, origin, prefix);
      }
      return;
    }
    // An opt-out label is read only for what matches.
    if (origin == Match.Source.ORIGINAL && optsOut(review)) {
      return;
    }
    List<Violation> violations =
        bare
            ? List.of(
                new Violation(
                    "unable to match constraints: neither object nor old object are defined", true))
            : code.violations(review);
    Iterator<Location> places =
        review.tracer().wanted() && !violations.isEmpty() && !ReviewInput.subject(request).isNull()
            ? code.locations(review, violations, location).iterator()
            : Collections.emptyIterator();
    for (Violation found : violations) {
      review.steps().take(10 + found.text().length() / 10);
      Violation violation = new Violation(prefix + found.text(), found.error(), found.fixed());
      if (places.hasNext()) {
        review.tracer().raised(violation, places.next());
      }
      String message = "[" + constraint + "] " + violation.text();
      for (Finding.Action action : findingActions) {
        findings.add(new Finding(action, Status.FORBIDDEN, violation, message, message, location));
      }
    }
  }
}
