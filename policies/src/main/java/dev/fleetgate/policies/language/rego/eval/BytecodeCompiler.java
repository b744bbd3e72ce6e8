package dev.fleetgate.policies.language.rego.eval;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.RETURN;

import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Local;
import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Push;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * Turns shared code that runs often into a class, in which the JIT compiler can inline each call.
 * The class gives the interpreter's values, and charges about as much.
 */
final class BytecodeCompiler {
  private static final Map<RegoNode, Integer> LOADED = new WeakHashMap<>();

  private BytecodeCompiler() {}

  /**
   * A node that finds the arguments in its frame's slots, and leaves the frame unchanged. Null if
   * the code is too long or of a rare kind, or if too much has been compiled.
   */
  static @Nullable RegoNode compile(RegoNode code, int arity, BytecodeLimits limits) {
    if (loadedBytes() >= limits.maxClassFileBytes()) {
      return null;
    }
    GeneratedClass generated = new GeneratedClass();
    try {
      evaluate(code, arity, generated);
    } catch (GeneratedMethod.Unsuitable unsuitable) {
      return null;
    }
    byte[] classFile = generated.finish();
    RegoNode loaded = generated.load(classFile);
    synchronized (LOADED) {
      LOADED.put(loaded, classFile.length);
    }
    return loaded;
  }

  private static long loadedBytes() {
    synchronized (LOADED) {
      return LOADED.values().stream().mapToLong(Integer::longValue).sum();
    }
  }

  private static void evaluate(RegoNode code, int arity, GeneratedClass generated) {
    String descriptor = GeneratedClass.descriptor(Value.class, RegoFrame.class);
    GeneratedMethod out =
        new GeneratedMethod(generated, generated.method(ACC_PUBLIC, "evaluate", descriptor));
    for (int i = 0; i < arity; i++) {
      out.slot(i).set(out.call("argument", out.frame, out.literal(i)));
    }
    Label undefined = new Label();
    Push value =
        code instanceof Composites.SetRule rule
            ? set(rule, out)
            : new NodeWriter(out).value(code, undefined);
    out.pay();
    value.write();
    out.code.visitInsn(ARETURN);
    out.mark(undefined);
    out.pay();
    out.none().write();
    out.end(ARETURN);
  }

  /** Each definition gets a method, as the JIT compiler does less for a long one. */
  private static Push set(Composites.SetRule rule, GeneratedMethod caller) {
    String descriptor =
        GeneratedClass.descriptor(void.class, SetValue.Builder.class, RegoFrame.class);
    Local set = caller.store(caller.call("newSet", caller.meter));
    for (Branch branch : rule.branches()) {
      String name = caller.owner.newMethodName();
      GeneratedMethod out =
          new GeneratedMethod(caller.owner, caller.owner.method(ACC_STATIC, name, descriptor));
      Label end = new Label();
      new BodyWriter(out)
          .body(
              branch.body(),
              () -> {
                Push member = new NodeWriter(out).value(branch.result(), end);
                out.call("addToSet", out.firstParameter(), member).write();
              });
      out.mark(end);
      out.pay();
      out.end(RETURN);
      set.write();
      caller.frame.write();
      caller.code.visitMethodInsn(INVOKESTATIC, GeneratedClass.NAME, name, descriptor, false);
    }
    return caller.call(rule.ordered() ? "buildOrderedSet" : "buildSet", set);
  }
}
