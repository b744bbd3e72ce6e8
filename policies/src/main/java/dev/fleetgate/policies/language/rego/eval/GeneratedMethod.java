package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.AASTORE;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.ISTORE;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * A method of a {@link GeneratedClass}, while it is written. Slots are its local variables, and its
 * operand stack is empty at every jump.
 */
final class GeneratedMethod {
  /** The JVM compiles no longer method. */
  private static final int MAX_BYTES = 8000;

  private static final Map<String, Method> RUNTIME =
      Arrays.stream(BytecodeRuntime.class.getDeclaredMethods())
          .collect(Collectors.toUnmodifiableMap(Method::getName, method -> method));

  /** The code is better left to the interpreter. */
  static final class Unsuitable extends RuntimeException {
    Unsuitable() {
      super(null, null, false, false);
    }
  }

  /** Writes the code that pushes one operand, without a jump. */
  interface Push {
    void write();
  }

  /** A local variable that holds a reference. */
  final class Local implements Push {
    private final int index;

    private Local(int index) {
      this.index = index;
    }

    @Override
    public void write() {
      code.visitVarInsn(ALOAD, index);
    }

    Local set(Push value) {
      value.write();
      code.visitVarInsn(ASTORE, index);
      return this;
    }
  }

  final GeneratedClass owner;
  final MethodVisitor code;
  final Local frame;
  final Local meter;

  private final Map<Integer, Local> slots = new HashMap<>();
  private int locals;

  /** The variables that add up what {@link #pay} will charge. */
  private final int steps;

  private final int saved;

  /** Of its two parameters, the second is the frame. An instance method's first is its object. */
  GeneratedMethod(GeneratedClass owner, MethodVisitor code) {
    this.owner = owner;
    this.code = code;
    this.locals = 2;
    this.frame = new Local(1);
    this.meter =
        store(
            () -> {
              frame.write();
              String type = Type.getDescriptor(RegoMeter.class);
              code.visitFieldInsn(GETFIELD, Type.getInternalName(RegoFrame.class), "meter", type);
            });
    this.steps = newIndex();
    this.saved = newIndex();
    clearDebt();
  }

  /** Notes the cost of a block, which takes no access to memory. */
  void owe(long moreSteps, long moreSaved) {
    add(steps, moreSteps);
    add(saved, moreSaved);
  }

  /** Charges the meter. It stands in each loop, and before the method returns. */
  void pay() {
    Push owedSteps = () -> code.visitVarInsn(ILOAD, steps);
    call("charge", meter, owedSteps, () -> code.visitVarInsn(ILOAD, saved)).write();
    clearDebt();
  }

  private void add(int variable, long amount) {
    if (amount > Short.MAX_VALUE) {
      throw new Unsuitable();
    }
    code.visitIincInsn(variable, (int) amount);
  }

  private void clearDebt() {
    for (int variable : new int[] {steps, saved}) {
      code.visitInsn(ICONST_0);
      code.visitVarInsn(ISTORE, variable);
    }
  }

  Local firstParameter() {
    return new Local(0);
  }

  int newIndex() {
    return locals++;
  }

  Local store(Push value) {
    return new Local(newIndex()).set(value);
  }

  Local slot(int index) {
    return slots.computeIfAbsent(index, unused -> new Local(newIndex()));
  }

  Push none() {
    return () -> code.visitInsn(ACONST_NULL);
  }

  Push literal(Number number) {
    return () -> code.visitLdcInsn(number);
  }

  <T> Push constant(Class<T> type, T constant) {
    return () -> owner.push(type, constant, code);
  }

  Push array(List<Push> values) {
    return () -> {
      code.visitLdcInsn(values.size());
      code.visitTypeInsn(ANEWARRAY, Type.getInternalName(Value.class));
      for (int i = 0; i < values.size(); i++) {
        code.visitInsn(DUP);
        code.visitLdcInsn(i);
        values.get(i).write();
        code.visitInsn(AASTORE);
      }
    };
  }

  /** A call of the method of that name in {@link BytecodeRuntime}. */
  Push call(String name, Push... arguments) {
    String descriptor = Type.getMethodDescriptor(requireNonNull(RUNTIME.get(name)));
    return () -> {
      for (Push argument : arguments) {
        argument.write();
      }
      String runtime = Type.getInternalName(BytecodeRuntime.class);
      code.visitMethodInsn(INVOKESTATIC, runtime, name, descriptor, false);
    };
  }

  /** Stores the value, and jumps if it is null. */
  Local defined(Push value, Label undefined) {
    Local local = store(value);
    jump(IFNULL, local, undefined);
    return local;
  }

  void jump(int opcode, Push operand, Label target) {
    operand.write();
    code.visitJumpInsn(opcode, target);
  }

  void jump(Label target) {
    code.visitJumpInsn(GOTO, target);
  }

  void mark(Label label) {
    code.visitLabel(label);
    if (label.getOffset() > MAX_BYTES) {
      throw new Unsuitable();
    }
  }

  void end(int returnOpcode) {
    code.visitInsn(returnOpcode);
    mark(new Label());
    code.visitMaxs(0, 0);
  }
}
