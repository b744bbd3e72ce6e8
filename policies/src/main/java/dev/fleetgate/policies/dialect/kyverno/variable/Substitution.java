package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathJson;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces variables at run time. As in Kyverno, what is substituted is scanned again, so whoever
 * wrote the object can have expressions evaluated. Those get the request, but no fact, and the
 * scans are bounded. Throws {@link VariableException}, and {@link JmesPathException} at a limit.
 */
final class Substitution {
  static final int MAX_SCANS = 32;

  private final RuleVariables variables;
  private final JmesPathContext context;
  private final boolean delete;

  /** The bytes that the results would take without sharing, as they do once they are written. */
  private long size;

  private int rescans;

  Substitution(RuleVariables variables) {
    this.variables = variables;
    this.context = variables.context();
    this.delete = variables.isDelete();
  }

  JmesPathContext context() {
    return context;
  }

  Value value(TextTemplate template) {
    return rescan(expand(template.text(), template.path(), template), template.path(), 0);
  }

  String key(TextTemplate template) {
    return asKey(template.text(), expand(template.text(), template.path(), template));
  }

  private static String asKey(String key, Value result) {
    if (!result.isNull() && !(result instanceof StringValue)) {
      throw new VariableException(
          "expected string after substituting variables in key " + Excerpts.excerpt(key));
    }
    return result.isNull() ? key : result.text();
  }

  /**
   * Scans until no variable is left. A text that is one variable gives that variable's value.
   *
   * @param template null if the text was itself substituted
   */
  private Value expand(String start, DocumentPath path, @Nullable TextTemplate template) {
    String text = start;
    BitSet substituted = null;
    List<VariableSpan> spans = template == null ? scan(text) : template.spans();
    for (int scans = 1; !spans.isEmpty(); scans++) {
      checkScans(scans, path);
      if (spans.get(0).covers(text)) {
        return resolve(spans.get(0), path, template, text, substituted);
      }
      StringBuilder next = new StringBuilder();
      BitSet marks = new BitSet();
      int copied = 0;
      for (VariableSpan span : spans) {
        copy(text, substituted, copied, span.start(), next, marks);
        String inserted = asText(resolve(span, path, template, text, substituted), span);
        context.allocate(inserted.length());
        marks.set(next.length(), next.length() + inserted.length());
        next.append(inserted);
        copied = span.end();
      }
      copy(text, substituted, copied, text.length(), next, marks);
      text = next.toString();
      substituted = marks;
      spans = spans.get(spans.size() - 1).shallow() ? List.of() : scan(text);
    }
    return new StringValue(VariableSpan.unescape(text));
  }

  private static void checkScans(int scans, DocumentPath path) {
    if (scans > MAX_SCANS) {
      throw VariableException.limit(
          "variables at path %s still give variables after %d substitutions"
              .formatted(Excerpts.shorten(path.toString()), MAX_SCANS));
    }
  }

  private List<VariableSpan> scan(String text) {
    context.scan(text.length());
    if (!text.contains("{{")) {
      return List.of();
    }
    // For the spans, of which there can be one in every five characters.
    context.allocate(16L * text.length());
    return VariableSpan.findAll(text);
  }

  private void copy(
      String text,
      @Nullable BitSet substituted,
      int from,
      int to,
      StringBuilder out,
      BitSet marks) {
    context.allocate(to - from);
    for (int i = from; substituted != null && i < to; i++) {
      marks.set(out.length() + i - from, substituted.get(i));
    }
    out.append(text, from, to);
  }

  private String asText(Value value, VariableSpan span) {
    String text =
        value instanceof StringValue ? value.text() : JmesPathJson.writeInTemplate(value, context);
    return span.shallow() ? text.replace("{{", "\\{{") : text;
  }

  /** {@code substituted} marks the characters that an earlier scan put into the text. */
  private Value resolve(
      VariableSpan span,
      DocumentPath path,
      @Nullable TextTemplate template,
      String text,
      @Nullable BitSet substituted) {
    FactAccess access =
        template == null
            ? FactAccess.NONE
            : substituted == null ? null : access(span, text, substituted, template);
    VariableExpression expression = template == null ? null : template.compiled(span, delete);
    if (expression == null) {
      expression = VariableExpression.cached(span.source(path, delete), context);
    }
    try {
      return variables.query(expression, access);
    } catch (VariableException failure) {
      throw failure.after(
          "failed to resolve %s at path %s: "
              .formatted(Excerpts.shorten(expression.source()), Excerpts.shorten(path.toString())));
    }
  }

  private static FactAccess access(
      VariableSpan span, String text, BitSet substituted, TextTemplate template) {
    if (substituted.get(span.start()) || substituted.get(span.start() + 1)) {
      return FactAccess.NONE;
    }
    StringBuilder authored = new StringBuilder();
    for (int i = span.start(); i < span.end(); i++) {
      authored.append(substituted.get(i) ? ' ' : text.charAt(i));
    }
    return new FactAccess(authored.toString(), template.summary().reads().roles());
  }

  /** The strings and keys in a list or map that a variable gave are substituted too. */
  private Value rescan(Value result, DocumentPath path, int depth) {
    if (result instanceof StringValue text) {
      count(text.value().length());
      return result;
    } else if (!holdsBraces(result, depth)) {
      return result;
    }
    checkScans(++rescans, path);
    Value substituted = substituteIn(result, path, depth);
    rescans--;
    return substituted;
  }

  private Value substituteIn(Value value, DocumentPath path, int depth) {
    context.descend(depth);
    if (value instanceof ListValue list) {
      context.allocateItems(list.size());
      Value[] items = new Value[list.size()];
      for (int i = 0; i < items.length; i++) {
        items[i] = substituteIn(list.get(i), path.child(i), depth + 1);
      }
      return ListValue.of(items);
    } else if (value instanceof MapValue map) {
      context.allocateItems(4L * map.size());
      MapValue.Builder members = MapValue.builder();
      for (int i = 0; i < map.size(); i++) {
        String key = map.keyAt(i);
        members.put(
            asKey(key, expand(key, path, null)),
            substituteIn(map.valueAt(i), path.child(key), depth + 1));
      }
      return members.build();
    }
    return hasBraces(value.text()) ? rescan(expand(value.text(), path, null), path, depth) : value;
  }

  /** Visits all of the value, and so also checks its size and depth. */
  private boolean holdsBraces(Value value, int depth) {
    context.descend(depth);
    boolean found = hasBraces(value.text());
    count(8L + value.text().length());
    if (value instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        found |= holdsBraces(list.get(i), depth + 1);
      }
    } else if (value instanceof MapValue map) {
      for (int i = 0; i < map.size(); i++) {
        count(map.keyAt(i).length());
        found |= hasBraces(map.keyAt(i));
        found |= holdsBraces(map.valueAt(i), depth + 1);
      }
    }
    return found;
  }

  private boolean hasBraces(String text) {
    context.work(text.length() / 32);
    return text.contains("{{");
  }

  private void count(long bytes) {
    size += bytes;
    if (size > JmesPathContext.MEMORY) {
      throw VariableException.limit(
          "the variables' values are larger than " + (JmesPathContext.MEMORY >> 20) + " MiB");
    }
  }
}
