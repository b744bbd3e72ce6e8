package dev.fleetgate.policies.language.cel.check;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelVarDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypeProvider;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.StructType;
import dev.cel.common.types.StructTypeReference;
import dev.cel.common.types.TypeType;
import dev.fleetgate.policies.language.cel.library.CelLibrary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the checker lets one expression name.
 *
 * @param identifiers the types of the environment's variables
 * @param variables the types of the fields of {@code variables}
 */
@SuppressWarnings("Immutable") // What dev.cel gets serves one check, during which nothing changes.
public record Declarations(
    List<CelLibrary> libraries, Map<String, CelType> identifiers, Map<String, CelType> variables) {
  /** The type of {@code variables}. */
  public static final CelType VARIABLES = StructTypeReference.create("kubernetes.variables");

  /** The parser takes {@code sets.contains(a, b)} for a method, so a name's end is enough. */
  List<CelFunctionDecl> functions(Set<String> names) {
    return libraries.stream()
        .flatMap(CelLibrary::declarations)
        .filter(
            function -> {
              String name = function.name();
              return names.contains(name)
                  || names.contains(name.substring(name.lastIndexOf('.') + 1));
            })
        .toList();
  }

  List<CelVarDecl> names() {
    List<CelVarDecl> names = new ArrayList<>();
    identifiers.forEach((name, type) -> names.add(CelVarDecl.newVarDeclaration(name, type)));
    libraries.stream()
        .flatMap(CelLibrary::namedTypes)
        .forEach(
            type -> names.add(CelVarDecl.newVarDeclaration(type.name(), TypeType.create(type))));
    return names;
  }

  CelTypeProvider structs(Set<String> fieldsInUse) {
    return new CelTypeProvider() {
      @Override
      public ImmutableList<CelType> types() {
        return ImmutableList.of();
      }

      @Override
      public Optional<CelType> findType(String name) {
        return struct(name, fieldsInUse);
      }
    };
  }

  private Optional<CelType> struct(String name, Set<String> fieldsInUse) {
    if (name.equals(VARIABLES.name())) {
      return Optional.of(
          StructType.create(
              name,
              ImmutableSet.copyOf(variables.keySet()),
              field -> Optional.ofNullable(variables.get(field))));
    }
    if (libraries.contains(CelLibrary.PATCHES)
        && (name.equals("Object") || name.startsWith("Object."))) {
      // Any field is allowed, but dev.cel wants them listed.
      return Optional.of(
          StructType.create(
              name, ImmutableSet.copyOf(fieldsInUse), field -> Optional.of(SimpleType.DYN)));
    }
    return libraries.stream().flatMap(library -> library.struct(name).stream()).findFirst();
  }

  /**
   * In the API server, a variable keeps its type only as far as that is made of scalars, lists and
   * maps.
   */
  public static CelType erase(CelType type) {
    if (type instanceof ListType list) {
      return ListType.create(erase(list.elemType()));
    }
    if (type instanceof MapType map) {
      return MapType.create(erase(map.keyType()), erase(map.valueType()));
    }
    return type instanceof SimpleType ? type : SimpleType.DYN;
  }
}
