package dev.fleetgate.policies.language.rego.builtin;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a built-in function by the name that OPA has for it. */
public final class Builtins {
  private static final Map<String, Builtin> ALL = define();

  private Builtins() {}

  /**
   * Null if there is none. Operators go by name: {@code equal}, {@code neq}, {@code lt}, {@code
   * lte}, {@code gt}, {@code gte}, {@code plus}, {@code minus}, {@code mul}, {@code div}, {@code
   * rem}, {@code and}, {@code or}, {@code internal.member_2} (value, collection) and {@code
   * internal.member_3} (key, value, collection). {@code walk} has one argument, and returns the
   * array of its {@code [path, value]} pairs.
   */
  public static @Nullable Builtin find(String name) {
    return ALL.get(name);
  }

  public static Set<String> names() {
    return ALL.keySet();
  }

  private static Map<String, Builtin> define() {
    BuiltinTable table = new BuiltinTable();
    ComparisonFunctions.define(table);
    ArithmeticFunctions.define(table);
    NumberFunctions.define(table);
    Bits.define(table);
    Types.define(table);
    AggregateFunctions.define(table);
    CollectionFunctions.define(table);
    ObjectFunctions.define(table);
    Graphs.define(table);
    StringSearches.define(table);
    StringEdits.define(table);
    Sprintf.define(table);
    Regexes.define(table);
    Globs.define(table);
    Encodings.define(table);
    UrlQueries.define(table);
    JsonReader.define(table);
    JsonWriter.define(table);
    JsonFilters.define(table);
    JsonPatches.define(table);
    YamlWriter.define(table);
    Digests.define(table);
    JwtFunctions.define(table);
    Certificates.define(table);
    PrivateKeyFunctions.define(table);
    Uuids.define(table);
    Networks.define(table);
    Versions.define(table);
    Units.define(table);
    Times.define(table);
    return table.functions();
  }
}
