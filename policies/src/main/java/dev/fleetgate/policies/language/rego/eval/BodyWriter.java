package dev.fleetgate.policies.language.rego.eval;

import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IF_ICMPGE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.ISTORE;

import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Local;
import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Push;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;

/** Writes bodies as nested loops. A step that does not hold jumps to the next solution. */
record BodyWriter(GeneratedMethod out) {
  /**
   * Goes on behind the body once it has no more solutions.
   *
   * @param solution writes what is done with each; a jump from there ends the search
   */
  void body(RuleBody body, Runnable solution) {
    Label exhausted = new Label();
    // One charge stands for those of the steps' nodes, at about two for each.
    out.owe(1L + 2L * body.checks().size(), body.saved());
    body.checks().forEach(step -> step(step, exhausted));
    if (body.fork() instanceof Scan scan) {
      Push collection = new NodeWriter(out).value(scan.collection(), exhausted);
      loop(collection, scan.keySlot(), scan.valueSlot(), () -> body(scan.rest(), solution));
    } else if (body.fork() instanceof RuleBody.Alternatives alternatives) {
      alternatives.bodies().forEach(alternative -> body(alternative, solution));
    } else if (!body.isDead()) {
      // Otherwise the solution's slots are never set, which the JVM's verifier would refuse.
      solution.run();
    }
    out.mark(exhausted);
  }

  private void loop(Push collection, int keySlot, int valueSlot, Runnable each) {
    Local members = out.store(out.call("members", collection, out.meter));
    int position = out.newIndex();
    out.code.visitLdcInsn(0);
    out.code.visitVarInsn(ISTORE, position);
    Label next = new Label();
    Label done = new Label();
    out.mark(next);
    out.code.visitVarInsn(ILOAD, position);
    members.write();
    ofMembers("size", GeneratedClass.descriptor(int.class));
    out.code.visitJumpInsn(IF_ICMPGE, done);
    if (keySlot != Scan.NO_KEY) {
      out.slot(keySlot).set(member("keyAt", members, position));
    }
    out.slot(valueSlot).set(member("valueAt", members, position));
    each.run();
    out.pay();
    out.code.visitIincInsn(position, 1);
    out.jump(next);
    out.mark(done);
  }

  private Push member(String method, Local members, int position) {
    return () -> {
      members.write();
      out.code.visitVarInsn(ILOAD, position);
      ofMembers(method, GeneratedClass.descriptor(Value.class, int.class));
    };
  }

  /** Called from here, so that the JVM notes for each loop what kind of collection it has. */
  private void ofMembers(String method, String descriptor) {
    String members = Type.getInternalName(Members.class);
    out.code.visitMethodInsn(INVOKEINTERFACE, members, method, descriptor, true);
  }

  private void step(BodyStep step, Label fails) {
    NodeWriter nodes = new NodeWriter(out);
    if (step instanceof BodyStep.Bind bind) {
      out.slot(bind.slot()).set(nodes.value(bind.node(), fails));
    } else if (step instanceof BodyStep.Truth truth) {
      out.jump(IFEQ, out.call("isTruthy", nodes.value(truth.node(), fails)), fails);
    } else if (step instanceof BodyStep.Equal equal) {
      Push left = nodes.value(equal.left(), fails);
      Push right = nodes.value(equal.right(), fails);
      out.jump(IFEQ, out.call("equal", left, right, out.meter), fails);
    } else if (step instanceof BodyStep.Sized sized) {
      Push pattern = out.constant(BodyStep.Sized.class, sized);
      Push value = nodes.value(sized.node(), fails);
      out.jump(IFEQ, out.call("fits", pattern, value, out.meter), fails);
    } else if (step instanceof BodyStep.Not not) {
      body(not.body(), () -> out.jump(fails));
    } else if (step instanceof BodyStep.Any any) {
      any(any.bodies(), fails);
    } else {
      BodyStep.Every every = (BodyStep.Every) step;
      Push domain = nodes.value(every.domain(), fails);
      out.jump(IFEQ, out.call("isCollection", domain), fails);
      loop(domain, every.keySlot(), every.valueSlot(), () -> any(List.of(every.body()), fails));
    }
  }

  private void any(List<RuleBody> bodies, Label fails) {
    Label holds = new Label();
    bodies.forEach(body -> body(body, () -> out.jump(holds)));
    out.jump(fails);
    out.mark(holds);
  }
}
