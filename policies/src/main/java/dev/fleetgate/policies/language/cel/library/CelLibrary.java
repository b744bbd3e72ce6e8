package dev.fleetgate.policies.language.cel.library;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.BYTES;
import static dev.cel.common.types.SimpleType.DOUBLE;
import static dev.cel.common.types.SimpleType.DURATION;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.NULL_TYPE;
import static dev.cel.common.types.SimpleType.STRING;
import static dev.cel.common.types.SimpleType.TIMESTAMP;
import static dev.cel.common.types.SimpleType.UINT;

import dev.cel.checker.CelStandardDeclarations;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.TypeType;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelListsCompilerLibrary;
import dev.cel.extensions.CelSetsCompilerLibrary;
import dev.cel.extensions.CelStringCompilerLibrary;
import dev.fleetgate.policies.language.Exported;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Functions and types that an environment can offer. Immutable. */
@Exported
public final class CelLibrary {
  /** CEL's standard functions, with the extensions and libraries that the API server adds. */
  public static final CelLibrary BASE = of(CelLibrary::defineBase);

  /** {@code JSONPatch}, {@code Object} and {@code jsonpatch.escapeKey}. */
  public static final CelLibrary PATCHES = of(Patches::define);

  /**
   * The extensions of cel-go that the API server lacks: {@code cel.bind}, {@code base64} and {@code
   * math}.
   */
  public static final CelLibrary EXTENSIONS =
      of(
          library -> {
            EncodersExtension.define(library);
            MathExtension.define(library);
          });

  private final Definitions defined = new Definitions();

  private CelLibrary() {}

  /** {@code define} must not keep its argument. */
  public static CelLibrary of(Consumer<Definitions> define) {
    CelLibrary library = new CelLibrary();
    define.accept(library.defined);
    return library;
  }

  public Stream<CelFunctionDecl> declarations() {
    return defined.declarations.stream();
  }

  /** The types that an expression can name, as in {@code type(x) == int}. */
  public Stream<CelType> namedTypes() {
    return defined.namedTypes.stream();
  }

  public Optional<CelType> struct(String name) {
    return Optional.ofNullable(defined.structs.get(name));
  }

  /**
   * The overloads that a call may mean: just one, if the checker chose one of those declared here.
   */
  public static List<Overload> overloads(
      List<CelLibrary> libraries,
      String function,
      boolean method,
      int arguments,
      String checkedId) {
    List<Overload> candidates =
        libraries.stream()
            .flatMap(library -> library.defined.overloads.stream())
            .filter(overload -> overload.signature().fits(function, method, arguments))
            .toList();
    List<Overload> chosen =
        candidates.stream()
            .filter(overload -> overload.signature().id().equals(checkedId))
            .toList();
    return chosen.isEmpty() ? candidates : chosen;
  }

  private static void defineBase(Definitions definitions) {
    declareDevCel(definitions.declarations);
    definitions.namedTypes.addAll(
        List.of(
            BOOL,
            INT,
            UINT,
            DOUBLE,
            STRING,
            BYTES,
            TIMESTAMP,
            DURATION,
            NULL_TYPE,
            SignatureTypes.LIST,
            MapType.create(DYN, DYN),
            SignatureTypes.OPTIONAL,
            TypeType.create(DYN),
            IpLibrary.IP,
            CidrLibrary.CIDR));
    StandardLibrary.define(definitions);
    Conversions.define(definitions);
    TimeLibrary.define(definitions);
    OptionalLibrary.define(definitions);
    ListsLibrary.define(definitions);
    StringsLibrary.define(definitions);
    StringFormat.define(definitions);
    RegexLibrary.define(definitions);
    SetsLibrary.define(definitions);
    ListsExtension.define(definitions);
    UrlLibrary.define(definitions);
    QuantityLibrary.define(definitions);
    IpLibrary.define(definitions);
    CidrLibrary.define(definitions);
    SemverLibrary.define(definitions);
    FormatLibrary.define(definitions);
  }

  /** The functions for which {@code dev.cel} has the declarations. */
  private static void declareDevCel(List<CelFunctionDecl> functions) {
    for (CelStandardDeclarations.StandardFunction standard :
        CelStandardDeclarations.StandardFunction.values()) {
      functions.add(standard.functionDecl());
    }
    functions.addAll(CelExtensions.optional().functions());
    functions.addAll(CelSetsCompilerLibrary.sets().functions());

    // Kubernetes has no reverse() for strings, and its sort() takes only what has an order.
    CelStringCompilerLibrary.strings().functions().stream()
        .filter(function -> !function.name().equals("reverse"))
        .forEach(functions::add);
    CelListsCompilerLibrary.lists().functions().stream()
        .filter(function -> !function.name().equals("sort"))
        .forEach(functions::add);
  }
}
