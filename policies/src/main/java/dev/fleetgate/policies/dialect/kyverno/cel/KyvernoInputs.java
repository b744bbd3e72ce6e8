package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.dialect.kyverno.context.ClusterReader;
import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.shared.PolicyInputs;
import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.MissingFact;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the expressions of one of Kyverno's CEL policies read. For one evaluation. */
final class KyvernoInputs implements Inputs {
  /**
   * What a policy got when it was linked.
   *
   * @param allowances its exceptions that have {@code images} or {@code allowedValues}
   */
  record Links(
      CelPolicyHead.Identity policy,
      @Nullable GlobalContext globalContext,
      List<Exemption> allowances,
      @Nullable ImageReader images) {
    static final Links NONE =
        new Links(new CelPolicyHead.Identity("", "", ""), null, List.of(), null);
  }

  private enum Role {
    VALIDATING,
    MUTATING,
    EXCEPTION
  }

  private final Evaluation evaluation;
  private final Links links;
  private final PolicyInputs kubernetes;
  private final Role role;
  private Value object;
  private @Nullable ReadLog log;
  private @Nullable List<Exemption> allowances;
  private @Nullable Value exceptions;
  private @Nullable JmesPathContext jmesPathContext;
  private @Nullable ImageChecks imageChecks;

  private KyvernoInputs(Evaluation evaluation, Links links, Value object, Role role) {
    this.evaluation = evaluation;
    this.links = links;
    this.object = inNamespace(object, evaluation.request());
    this.kubernetes = new PolicyInputs(evaluation, this.object, NullValue.NULL);
    this.role = role;
  }

  /** An object that the request lacks is an empty map here, and not null. */
  static KyvernoInputs validating(Evaluation evaluation, Links links) {
    return new KyvernoInputs(evaluation, links, evaluation.request().object(), Role.VALIDATING);
  }

  static KyvernoInputs mutating(Evaluation evaluation, Links links, MapValue object) {
    return new KyvernoInputs(evaluation, links, object, Role.MUTATING);
  }

  static KyvernoInputs ofException(Evaluation evaluation) {
    return new KyvernoInputs(evaluation, Links.NONE, evaluation.request().object(), Role.EXCEPTION);
  }

  /** For the next mutation. It keeps the state of {@code random}, so that no text repeats. */
  void setObject(MapValue patched) {
    object = inNamespace(patched, evaluation.request());
  }

  /** Interrupts a call that is tried at compile time. */
  static KyvernoInputs of(CallArguments call) {
    if (call.inputs() instanceof KyvernoInputs inputs) {
      return inputs;
    }
    throw new MissingFact("the request is not at hand");
  }

  /** Library functions need this very type, which a wrapper would hide. */
  @Override
  public KyvernoInputs watchedBy(ReadLog reads) {
    KyvernoInputs watched = new KyvernoInputs(evaluation, links, object, role);
    watched.log = reads;
    watched.imageChecks = imageChecks;
    return watched;
  }

  @Override
  public @Nullable Value variable(String name) {
    Value value = plain(name);
    return value == null || log == null ? value : log.watch(name, value);
  }

  private @Nullable Value plain(String name) {
    AdmissionRequest request = evaluation.request();
    return switch (name) {
      case "object" -> orEmpty(object);
      case "oldObject" -> orEmpty(request.oldObject());
      case "request" -> role == Role.MUTATING ? kubernetes.variable(name) : request.raw();
      case "namespaceObject" -> namespaceObject(request);
      case KyvernoEnvironment.EXCEPTIONS -> exceptions();
      default -> imageChecks == null ? null : imageChecks.variable(name);
    };
  }

  private Value orEmpty(Value value) {
    return value.isNull() && role != Role.MUTATING ? MapValue.EMPTY : value;
  }

  private @Nullable Value namespaceObject(AdmissionRequest request) {
    if (request.target().resource().isNamespaces()) {
      return request.stored() ? request.object() : request.oldObject();
    }
    if (role == Role.EXCEPTION && request.namespaced()) {
      // Without a placeholder, the engine can still run the policy if the Namespace is unavailable.
      evaluation.read(FactKey.namespace(request.namespace()));
    }
    return kubernetes.variable("namespaceObject");
  }

  /** Kyverno writes the request's namespace into any object, even the options of an exec. */
  private static Value inNamespace(Value object, AdmissionRequest request) {
    if (!request.namespaced()
        || !(object instanceof MapValue map)
        || !StoredObjects.namespace(object).isEmpty()) {
      return object;
    }
    MapValue metadata = map.at("metadata") instanceof MapValue own ? own : MapValue.EMPTY;
    return map.with("metadata", metadata.with("namespace", new StringValue(request.namespace())));
  }

  private Value exceptions() {
    if (exceptions == null) {
      if (allowances == null) {
        allowances = CelException.matching(links.allowances, evaluation);
      }
      exceptions = CelException.allowed(allowances, evaluation.steps());
    }
    return exceptions;
  }

  /** The exceptions that gave values; none if no expression has read {@code exceptions}. */
  List<Exemption> allowancesRead() {
    return allowances == null ? List.of() : allowances;
  }

  /** For another run of a ValidatingPolicy, in which only these exceptions give values. */
  KyvernoInputs withAllowances(List<Exemption> fewer) {
    KyvernoInputs other = validating(evaluation.untraced(), links);
    other.allowances = fewer;
    return other;
  }

  /** For a run of an ImageValidatingPolicy's validations. */
  KyvernoInputs with(ImageChecks checks) {
    KyvernoInputs other = validating(evaluation, links);
    other.imageChecks = checks;
    return other;
  }

  /** As if the old object of an update were created. */
  KyvernoInputs ofOldObject() {
    return validating(evaluation.with(evaluation.request().asCreationOfOld()), links);
  }

  ImageChecks imageChecks() {
    if (imageChecks == null) {
      throw new EvaluationException("images cannot be verified in matchConditions or under images");
    }
    return imageChecks;
  }

  ImageReader images() {
    if (imageChecks != null) {
      return imageChecks.reader().forComputedNames();
    }
    return requireNonNull(links.images, "an exception that reads an image is refused at load");
  }

  Evaluation evaluation() {
    return evaluation;
  }

  String namespace() {
    return links.policy.namespace();
  }

  ClusterReader cluster() {
    return new ClusterReader(namespace());
  }

  GlobalContext globalContext() {
    return requireNonNull(links.globalContext, "an exception that reads it is refused at load");
  }

  JmesPathContext jmesPathContext() {
    if (jmesPathContext == null) {
      jmesPathContext = new JmesPathContext(evaluation.steps(), evaluation);
    }
    return jmesPathContext;
  }
}
