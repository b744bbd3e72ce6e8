package dev.fleetgate.policies.language.rego.eval;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * A hidden class that implements {@link RegoNode}, while it is written. The JVM unloads it with its
 * last instance. No text of a policy goes into the class: it gets its constants as objects.
 */
final class GeneratedClass {
  static final String NAME = Type.getInternalName(RegoNode.class) + "$Generated";

  /** It bounds the time that writing a class takes, and the length of its initializer. */
  private static final int MAX_CONSTANTS = 2000;

  private static final String OBJECT = Type.getInternalName(Object.class);

  private final ClassWriter writer =
      new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
        @Override
        protected String getCommonSuperClass(String one, String other) {
          // Only values meet in one variable, and the verifier takes any object for an interface.
          return OBJECT;
        }
      };
  private final List<Object> constants = new ArrayList<>();
  private final List<Class<?>> types = new ArrayList<>();
  private int methods;

  GeneratedClass() {
    String[] interfaces = {Type.getInternalName(RegoNode.class)};
    writer.visit(V17, ACC_FINAL, NAME, null, OBJECT, interfaces);
    MethodVisitor constructor = method(ACC_PUBLIC, "<init>", "()V");
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
  }

  static String descriptor(Class<?> result, Class<?>... parameters) {
    return MethodType.methodType(result, parameters).toMethodDescriptorString();
  }

  MethodVisitor method(int access, String name, String descriptor) {
    MethodVisitor method = writer.visitMethod(access, name, descriptor, null, null);
    method.visitCode();
    return method;
  }

  String newMethodName() {
    return "definition" + methods++;
  }

  /** Pushes the object from a static final field, which the JIT compiler takes for a constant. */
  <T> void push(Class<T> type, T constant, MethodVisitor method) {
    if (constants.size() == MAX_CONSTANTS) {
      throw new GeneratedMethod.Unsuitable();
    }
    method.visitFieldInsn(GETSTATIC, NAME, "c" + constants.size(), Type.getDescriptor(type));
    constants.add(constant);
    types.add(type);
  }

  byte[] finish() {
    MethodVisitor initializer = method(ACC_STATIC, "<clinit>", "()V");
    String handles = Type.getInternalName(MethodHandles.class);
    initializer.visitMethodInsn(INVOKESTATIC, handles, "lookup", descriptor(Lookup.class), false);
    initializer.visitLdcInsn("_");
    initializer.visitLdcInsn(Type.getType(Object[].class));
    String classData = descriptor(Object.class, Lookup.class, String.class, Class.class);
    initializer.visitMethodInsn(INVOKESTATIC, handles, "classData", classData, false);
    initializer.visitTypeInsn(CHECKCAST, Type.getInternalName(Object[].class));
    initializer.visitVarInsn(ASTORE, 0);
    for (int i = 0; i < types.size(); i++) {
      Type type = Type.getType(types.get(i));
      writer.visitField(ACC_STATIC | ACC_FINAL, "c" + i, type.getDescriptor(), null, null);
      initializer.visitVarInsn(ALOAD, 0);
      initializer.visitLdcInsn(i);
      initializer.visitInsn(AALOAD);
      initializer.visitTypeInsn(CHECKCAST, type.getInternalName());
      initializer.visitFieldInsn(PUTSTATIC, NAME, "c" + i, type.getDescriptor());
    }
    initializer.visitInsn(RETURN);
    initializer.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  RegoNode load(byte[] classFile) {
    try {
      Class<?> loaded =
          MethodHandles.lookup()
              .defineHiddenClassWithClassData(classFile, constants.toArray(), true)
              .lookupClass();
      return (RegoNode) loaded.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load generated code", e);
    }
  }
}
