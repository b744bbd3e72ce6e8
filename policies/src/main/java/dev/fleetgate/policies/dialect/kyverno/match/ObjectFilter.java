package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of a filter's {@code resources} that test the object, and its namespace. */
record ObjectFilter(
    List<Wildcard> names,
    List<Wildcard> namespaces,
    List<WildcardPair> annotations,
    @Nullable WildcardSelector selector,
    @Nullable WildcardSelector namespaceSelector) {

  static ObjectFilter read(Field resources) {
    List<String> names = resources.get("names").strings();
    String name = resources.get("name").string();
    if (!name.isEmpty() && !names.isEmpty()) {
      resources.get("name").error("cannot be given together with names");
    }
    return new ObjectFilter(
        globs(name.isEmpty() ? names : List.of(name)),
        globs(resources.get("namespaces").strings()),
        resources.get("annotations").members().entrySet().stream()
            .map(each -> WildcardPair.of(each.getKey(), each.getValue().string()))
            .toList(),
        WildcardSelector.read(resources.get("selector")),
        WildcardSelector.read(resources.get("namespaceSelector")));
  }

  private static List<Wildcard> globs(List<String> texts) {
    return texts.stream().map(Wildcard::of).toList();
  }

  boolean isEmpty() {
    return namespaces.isEmpty() && namespaceSelector == null && !testsOwnMetadata();
  }

  boolean testsOwnMetadata() {
    return !names.isEmpty() || !annotations.isEmpty() || selector != null;
  }

  /** An object that is yet to get its name goes by its {@code generateName}. */
  static String nameOf(Value object) {
    String name = StoredObjects.name(object);
    return name.isEmpty() ? object.at("metadata").at("generateName").text() : name;
  }

  /** A Namespace goes by its own name. */
  static String namespaceOf(AdmissionRequest request) {
    return isNamespace(request) ? StoredObjects.name(request.latestObject()) : request.namespace();
  }

  static boolean isNamespace(AdmissionRequest request) {
    return request.target().type().kind().equals("Namespace");
  }

  /** All but the namespace's labels, which are a fact. Null if it matches. */
  @Nullable FilterPart mismatch(AdmissionRequest request, StepMeter meter) {
    Value object = request.latestObject();
    if (!names.isEmpty() && !Wildcard.anyMatches(names, nameOf(object), meter)) {
      return FilterPart.NAMES;
    }
    if (!namespaces.isEmpty() && !Wildcard.anyMatches(namespaces, namespaceOf(request), meter)) {
      return FilterPart.NAMESPACES;
    }
    if (!annotations.isEmpty()
        && !WildcardPair.allIn(annotations, object.at("metadata").at("annotations"), meter)) {
      return FilterPart.ANNOTATIONS;
    }
    return selector == null || selector.matches(StoredObjects.labels(object), meter)
        ? null
        : FilterPart.SELECTOR;
  }

  boolean mayMatchIn(String namespace) {
    return (namespaces.isEmpty() || Wildcard.anyMatches(namespaces, namespace, KindSelector.FREE))
        && (namespaceSelector == null || namespaceSelector.exact().mayMatchNamespace(namespace));
  }
}
