package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.JsonSize;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;

/** What both patch kinds ask of their result. */
final class PatchResults {
  private PatchResults() {}

  /** The result, or the object itself if the two are equal. */
  static MapValue checked(MapValue object, Value result, Steps steps) throws PatchException {
    if (JsonEquality.same(object, result, steps)) {
      return object;
    }
    if (!(result instanceof MapValue patched) || patched.at("kind").text().isEmpty()) {
      throw new PatchException("Object 'Kind' is missing");
    }
    JsonSize.checkGrowth(object, patched, steps);
    return patched;
  }

  /** Variables can make a patch far larger, or deeper, than it is written. */
  static void checkSize(Value patch, Steps steps) throws PatchException {
    if (JsonSize.of(patch, JsonSize.LIMIT, steps) > JsonSize.LIMIT) {
      throw tooLarge();
    }
  }

  static PatchException tooLarge() {
    return new PatchException("the patch is larger than " + JsonSize.LIMIT + " bytes");
  }
}
