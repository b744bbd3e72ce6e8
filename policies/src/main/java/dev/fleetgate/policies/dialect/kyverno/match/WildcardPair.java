package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.List;

/** A label or an annotation, whose key and value may have wildcards. */
record WildcardPair(Wildcard key, Wildcard value) {
  static WildcardPair of(String key, String value) {
    return new WildcardPair(Wildcard.of(key), Wildcard.of(value));
  }

  static boolean allIn(List<WildcardPair> pairs, Value map, StepMeter meter) {
    for (WildcardPair pair : pairs) {
      if (!(map instanceof MapValue members) || !pair.isIn(members, meter)) {
        return false;
      }
    }
    return true;
  }

  private boolean isIn(MapValue members, StepMeter meter) {
    meter.work(members.size());
    for (int i = 0; i < members.size(); i++) {
      if (key.matches(members.keyAt(i), meter) && value.matches(members.valueAt(i).text(), meter)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return key + "=" + value;
  }
}
