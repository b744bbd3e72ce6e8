package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.STRING;

import dev.cel.common.types.CelType;
import dev.cel.common.types.OpaqueType;
import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.model.value.Value;
import java.util.function.Function;

/** Kyverno's functions for the names of images. None of them asks a registry. */
final class ImageLibrary {
  private static final CelType IMAGE = OpaqueType.create(OciReference.TYPE.name());

  private ImageLibrary() {}

  static void define(Definitions library) {
    Function<CallArguments, Value> parse = call -> OciReference.parse(call.textToParse(0));
    library.function("image", STRING).returns(IMAGE).runs(parse);
    library.function("parseImageReference", STRING).returns(IMAGE).runs(parse);
    library.function("isImage", STRING).returns(BOOL).validates(parse);
    library
        .method("containsDigest", IMAGE)
        .returns(BOOL)
        .runsBool(call -> !call.get(0, OciReference.class).digest().isEmpty());
    part(library, "registry", OciReference::registry);
    part(library, "repository", OciReference::repository);
    part(library, "identifier", OciReference::identifier);
    part(library, "tag", OciReference::tag);
    part(library, "digest", OciReference::digest);
  }

  private static void part(Definitions library, String name, Function<OciReference, String> part) {
    library
        .method(name, IMAGE)
        .returns(STRING)
        .runsText(call -> part.apply(call.get(0, OciReference.class)));
  }
}
