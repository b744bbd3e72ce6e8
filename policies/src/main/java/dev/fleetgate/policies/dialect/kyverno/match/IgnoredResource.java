package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One item of the configuration's {@code resourceFilters}: {@code [kind,namespace,name]}. */
record IgnoredResource(KindSelector kind, Wildcard namespace, Wildcard name) {
  private static final Pattern ITEM = Pattern.compile("\\[([^\\[\\]]*)]");

  /** As in Kyverno, an omitted namespace or name matches only a request that has none. */
  static List<IgnoredResource> parseAll(String text, Consumer<String> onMistake) {
    List<IgnoredResource> all = new ArrayList<>();
    for (Matcher item = ITEM.matcher(text); item.find(); ) {
      List<String> parts = Splitter.on(',').splitToList(item.group(1));
      Optional<KindSelector> kind = KindSelector.parse(parts.get(0));
      if (kind.isPresent() && parts.size() <= 3) {
        all.add(new IgnoredResource(kind.get(), part(parts, 1), part(parts, 2)));
      } else if (!item.group(1).isEmpty()) {
        onMistake.accept(item.group() + " has no effect, since it is not [kind,namespace,name]");
      }
    }
    return List.copyOf(all);
  }

  private static Wildcard part(List<String> parts, int index) {
    return Wildcard.of(index < parts.size() ? parts.get(index) : "");
  }

  /** A Namespace is also covered by its name in the place of the namespace. */
  boolean covers(RequestKind requested, AdmissionRequest request, StepMeter meter) {
    return kind.matches(requested, meter)
        && ((namespace.matches(request.namespace(), meter) && name.matches(request.name(), meter))
            || (requested.isNamespace() && namespace.matches(request.name(), meter)));
  }

  boolean coversAll(RequestKind requested) {
    return isAny(namespace) && isAny(name) && kind.matches(requested, KindSelector.FREE);
  }

  boolean coversAllIn(String namespaceName) {
    String any = MatchRule.ANY;
    return isAny(name)
        && namespace.matches(namespaceName, KindSelector.FREE)
        && kind.matches(new RequestKind(any, any, any, any), KindSelector.FREE);
  }

  private static boolean isAny(Wildcard glob) {
    return glob.toString().equals(MatchRule.ANY);
  }

  @Override
  public String toString() {
    return "[" + kind + "," + namespace + "," + name + "]";
  }
}
