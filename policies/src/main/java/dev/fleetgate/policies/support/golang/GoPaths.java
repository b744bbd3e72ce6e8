package dev.fleetgate.policies.support.golang;

import com.google.common.base.Splitter;
import java.util.ArrayDeque;
import java.util.Deque;

/** Paths with slashes, as Go's package {@code path} treats them. */
public final class GoPaths {
  private GoPaths() {}

  /** The shortest path that means the same: without empty parts, {@code .} or inner {@code ..}. */
  public static String clean(String path) {
    boolean rooted = path.startsWith("/");
    Deque<String> parts = new ArrayDeque<>();
    for (String part : Splitter.on('/').omitEmptyStrings().split(path)) {
      if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
        parts.removeLast();
      } else if (!part.equals(".") && !(rooted && part.equals(".."))) {
        parts.addLast(part);
      }
    }
    return rooted ? "/" + String.join("/", parts) : parts.isEmpty() ? "." : String.join("/", parts);
  }
}
