package dev.fleetgate.policies.language.jmespath;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an expression can read and call, as far as can be told without running it. */
record JmesPathReads(Set<List<String>> paths, boolean clock, List<String> refusals) {
  static JmesPathReads of(JmesPathNode root) {
    Walk walk = new Walk();
    walk.readWhole(root, List.of());
    return new JmesPathReads(Set.copyOf(walk.paths), walk.clock, List.copyOf(walk.refusals));
  }

  /** A null path stands for a value that is made only of what is noted as read already. */
  private static final class Walk {
    /** A longer path tells no caller more, and would cost memory for each of its branches. */
    private static final int MAX_KEYS = 8;

    private final List<List<String>> paths = new ArrayList<>();
    private final Set<String> refusals = new LinkedHashSet<>();
    private boolean clock;

    void readWhole(JmesPathNode node, @Nullable List<String> current) {
      note(follow(node, current));
    }

    private void note(@Nullable List<String> path) {
      if (path != null) {
        paths.add(path);
      }
    }

    /** The path of the node's value, if it only selects by key. */
    private @Nullable List<String> follow(JmesPathNode node, @Nullable List<String> current) {
      if (node instanceof JmesPathNode.Current) {
        return current;
      } else if (node instanceof JmesPathNode.Member member) {
        return current == null || current.size() == MAX_KEYS
            ? current
            : Stream.concat(current.stream(), Stream.of(member.key())).toList();
      } else if (node instanceof JmesPathNode.Child child) {
        return chain(follow(child.parent(), current), child.child());
      } else if (node instanceof JmesPathNode.Pipe pipe) {
        return chain(follow(pipe.left(), current), pipe.right());
      } else if (node instanceof JmesPathNode.Index || node instanceof JmesPathProjection.Slice) {
        note(current);
      } else if (node instanceof JmesPathNode.Call call) {
        clock |= call.function().readsClock(call.operands());
        call.function().refusal().ifPresent(refusals::add);
      }
      node.operands().forEach(operand -> readWhole(operand, current));
      appliedToItems(node).forEach(part -> readWhole(part, null));
      return null;
    }

    private @Nullable List<String> chain(@Nullable List<String> input, JmesPathNode next) {
      int noted = paths.size();
      List<String> output = follow(next, input);
      if (output == null && paths.size() == noted) {
        // Whether the input exists can still decide the result.
        note(input);
      }
      return output;
    }

    private static List<JmesPathNode> appliedToItems(JmesPathNode node) {
      if (node instanceof JmesPathProjection.OfItems projection) {
        return List.of(projection.each());
      } else if (node instanceof JmesPathProjection.OfValues projection) {
        return List.of(projection.each());
      } else if (node instanceof JmesPathProjection.Filter filter) {
        return List.of(filter.condition(), filter.each());
      }
      return node instanceof JmesPathNode.Reference reference
          ? List.of(reference.expression())
          : List.of();
    }
  }
}
