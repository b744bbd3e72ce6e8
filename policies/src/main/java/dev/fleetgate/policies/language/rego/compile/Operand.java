package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.syntax.Term.Shape;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** A term with its names resolved and its calls taken out. */
sealed interface Operand {
  /** The operands directly inside, other than those of a closure. */
  default List<Operand> parts() {
    return List.of();
  }

  @SuppressWarnings("ReferenceEquality") // An equal reference elsewhere is another scan.
  default Operand replace(Lookup old, Lookup other) {
    List<Operand> parts = parts().stream().map(part -> part.replace(old, other)).toList();
    if (this instanceof Lookup lookup) {
      return lookup == old ? other : new Lookup(lookup.root, parts);
    }
    return this instanceof Composite composite ? new Composite(composite.shape, parts) : this;
  }

  record Literal(Value value) implements Operand {}

  /** The name of a variable that the compiler made is empty. */
  record Variable(String name, int number, SourcePosition position) implements Operand {}

  /** A reference. Unlike any other operand it may be undefined, and its steps may bind. */
  record Lookup(Root root, List<Operand> steps) implements Operand {
    @Override
    public List<Operand> parts() {
      return steps;
    }
  }

  /** An object's parts are its keys and values in turn. */
  record Composite(Shape shape, List<Operand> parts) implements Operand {}

  record Comprehension(SourcePosition position, Shape shape, List<Operand> head, List<Clause> body)
      implements Operand {}

  /** Each part is a set comprehension. */
  record Template(SourcePosition position, List<String> texts, List<Operand> parts)
      implements Operand {}

  /** Where a reference starts. */
  sealed interface Root {}

  record InputRoot() implements Root {}

  record ExternalRoot(ExternalUse use) implements Root {}

  record VariableRoot(Variable variable) implements Root {}

  record NodeRoot(DocumentNode node) implements Root {}

  /** A package, for a name in it that no rule has: only {@code with} can define that. */
  record AddedRoot(DocumentNode node) implements Root {}
}
