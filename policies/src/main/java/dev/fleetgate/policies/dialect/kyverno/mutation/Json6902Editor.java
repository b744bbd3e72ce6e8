package dev.fleetgate.policies.dialect.kyverno.mutation;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.dialect.kyverno.mutation.Json6902Patch.Edit;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.JsonPointers;
import dev.fleetgate.policies.model.patch.JsonSize;
import dev.fleetgate.policies.model.patch.MutableValue;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies a JSON Patch's operations with Kyverno's options: {@code add} creates missing parents,
 * {@code remove} ignores a missing target, and an index may be negative. Unlike the API server's
 * {@code JsonPatch}, it needs the target of {@code replace}, and a failed {@code test} is an error.
 */
final class Json6902Editor {
  private static final int BYTES_PER_NULL = "null,".length();

  /** Where a path ends: a map or list, and the last token. */
  private record Place(MutableValue parent, String token) {}

  private final MapValue original;
  private final Steps steps;

  /** Unlike a null of the object, one that the patch wrote is no missing parent. */
  private final MutableValue writtenNull = new MutableValue(NullValue.NULL);

  private MutableValue root;
  private long addedBytes;

  Json6902Editor(MapValue object, Steps steps) {
    this.original = object;
    this.root = new MutableValue(object);
    this.steps = steps;
  }

  Value result() throws PatchException {
    return root.close(steps);
  }

  void apply(Edit edit) throws PatchException {
    steps.take(10 + (edit.path().length() + edit.from().length()) / 2);
    try {
      switch (edit.verb()) {
        case ADD -> add(edit.path(), edit.value());
        case REMOVE -> remove(edit.path());
        case REPLACE -> replace(edit.path(), edit.value());
        case MOVE -> move(edit.from(), edit.path());
        case COPY -> copy(edit.from(), edit.path());
        case TEST -> test(edit.path(), edit.value());
      }
    } catch (PatchException error) {
      throw error.within(Ascii.toLowerCase(edit.verb().name()) + " operation does not apply");
    }
  }

  private void add(String path, Value value) throws PatchException {
    if (path.isEmpty()) {
      replace(path, value);
      return;
    }
    createParents(path);
    insert(path, written(value));
  }

  private void remove(String path) throws PatchException {
    Place place = find(path);
    if (place == null) {
      return;
    }
    if (place.parent.isList()) {
      // A token that is no index is an error, although an index out of range is not.
      MutableValue.index(place.token);
    }
    if (child(place.parent, place.token) != null) {
      place.parent.remove(place.token, steps);
    }
  }

  private void replace(String path, Value value) throws PatchException {
    MutableValue replacement = written(value);
    if (!path.isEmpty()) {
      Place place = require(path);
      existing(place, path);
      place.parent.set(place.token, replacement, steps);
    } else if (replacement.isContainer()) {
      root = replacement;
    } else {
      throw new PatchException("the value for the whole object must be a map");
    }
  }

  private void move(String from, String path) throws PatchException {
    if (from.isEmpty()) {
      throw new PatchException("unable to move entire document to another path");
    }
    MutableValue moved = existing(require(from), from);
    remove(from);
    insert(path, moved);
  }

  private void copy(String from, String path) throws PatchException {
    MutableValue source = existing(require(from), from);
    Value value = source.close(steps);
    grow(JsonSize.of(value, JsonSize.LIMIT, steps));
    insert(path, source.isContainer() ? new MutableValue(value) : source);
  }

  /** A missing member of a map equals null. */
  private void test(String path, Value expected) throws PatchException {
    MutableValue actual = root;
    if (!path.isEmpty()) {
      Place place = require(path);
      actual = place.token.isEmpty() ? existing(place, path) : place.parent.get(place.token, steps);
    }
    Value value = actual == null ? NullValue.NULL : actual.close(steps);
    if (writtenNull.equals(actual) || !JsonEquality.same(value, expected, steps)) {
      throw new PatchException("testing value " + Excerpts.shorten(path) + " failed: test failed");
    }
  }

  private void insert(String path, MutableValue value) throws PatchException {
    Place place = require(path);
    place.parent.add(place.token, value, steps);
  }

  /**
   * A parent is a list if the token after it is an index, and is padded with nulls up to that. As
   * in Kyverno, a parent whose name needs an escape cannot be created.
   */
  private void createParents(String path) throws PatchException {
    List<String> tokens = tokens(path);
    MutableValue parent = root;
    for (int i = 0; i < tokens.size() - 1 && parent.isContainer(); i++) {
      String token = tokens.get(i);
      MutableValue next = child(parent, JsonPointers.unescape(token));
      if (next == null || (next.isNull() && !next.equals(writtenNull))) {
        Long index = tokens.get(i + 1).equals("-") ? Long.valueOf(0) : indexOf(tokens.get(i + 1));
        if (index != null && index < -1) {
          throw new PatchException("unable to create a list for the index " + index);
        }
        next = new MutableValue(index == null ? MapValue.EMPTY : ListValue.EMPTY);
        pad(next, index);
        pad(parent, indexOf(token));
        parent.add(token, next, steps);
      }
      parent = next;
    }
  }

  private void pad(MutableValue list, @Nullable Long length) throws PatchException {
    if (length == null || !list.isList() || length <= list.length(steps)) {
      return;
    }
    long missing = Math.min(length - list.length(steps), JsonSize.LIMIT);
    grow(missing * BYTES_PER_NULL);
    steps.take(2 * missing);
    for (long i = 0; i < missing; i++) {
      list.add("-", writtenNull, steps);
    }
  }

  /** Copies and padding are the two ways in which a short patch can make a huge object. */
  private void grow(long bytes) throws PatchException {
    addedBytes += bytes;
    if (addedBytes > JsonSize.LIMIT) {
      throw new PatchException("the patch would add more than " + JsonSize.LIMIT + " bytes");
    }
  }

  private MutableValue written(Value value) {
    return value.isNull() ? writtenNull : new MutableValue(value);
  }

  /** An empty last token reads null, or at the top the object as it came. */
  private MutableValue existing(Place place, String path) throws PatchException {
    if (place.token.isEmpty()) {
      return new MutableValue(place.parent.equals(root) ? original : NullValue.NULL);
    }
    MutableValue child = child(place.parent, place.token);
    if (child == null) {
      throw new PatchException("doc is missing key: " + Excerpts.shorten(path) + ": missing value");
    }
    return child;
  }

  private Place require(String path) throws PatchException {
    Place place = find(path);
    if (place == null) {
      throw new PatchException(
          "doc is missing path: " + Excerpts.shorten(path) + ": missing value");
    }
    return place;
  }

  private @Nullable Place find(String path) {
    List<String> tokens = path.isEmpty() ? List.of("") : tokens(path);
    MutableValue parent = tokens.isEmpty() ? null : root;
    for (int i = 0; parent != null && parent.isContainer(); i++) {
      String token = JsonPointers.unescape(tokens.get(i));
      if (i == tokens.size() - 1) {
        return new Place(parent, token);
      }
      parent = token.isEmpty() ? null : child(parent, token);
    }
    return null;
  }

  private @Nullable MutableValue child(MutableValue parent, String token) {
    try {
      return parent.get(token, steps);
    } catch (PatchException notAnItem) {
      return null;
    }
  }

  /** Whatever comes before the first slash is ignored. */
  private static List<String> tokens(String path) {
    List<String> parts = Splitter.on('/').splitToList(path);
    return parts.subList(1, parts.size());
  }

  private static @Nullable Long indexOf(String token) {
    try {
      return MutableValue.index(token);
    } catch (PatchException notAnIndex) {
      return null;
    }
  }
}
