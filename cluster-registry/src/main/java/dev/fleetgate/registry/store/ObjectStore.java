package dev.fleetgate.registry.store;

import dev.fleetgate.registry.Selection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One kind's objects, ordered by namespace and name. One thread writes, and any may read. */
public final class ObjectStore<T> {
  private static final int MAX_SELECTIONS = 4096;

  private record Key(String namespace, String name) implements Comparable<Key> {
    @Override
    public int compareTo(Key other) {
      int order = namespace.compareTo(other.namespace);
      return order != 0 ? order : name.compareTo(other.name);
    }
  }

  private record Entry<T>(T object, long bytes) {}

  private final ConcurrentSkipListMap<Key, Entry<T>> entries = new ConcurrentSkipListMap<>();
  private volatile Map<Key, List<T>> selections = new ConcurrentHashMap<>();
  private long bytes;

  public void put(String namespace, String name, T object, long size) {
    Entry<T> replaced = entries.put(new Key(namespace, name), new Entry<>(object, size));
    bytes += size - (replaced == null ? 0 : replaced.bytes());
    selections = new ConcurrentHashMap<>();
  }

  public void remove(String namespace, String name) {
    Entry<T> removed = entries.remove(new Key(namespace, name));
    bytes -= removed == null ? 0 : removed.bytes();
    selections = new ConcurrentHashMap<>();
  }

  public @Nullable T get(String namespace, String name) {
    Entry<T> entry = entries.get(new Key(namespace, name));
    return entry == null ? null : entry.object();
  }

  /** The same list, without a scan, until an object changes. */
  public List<T> select(Selection<T> selection) {
    // A scan that overlaps a write lands in the map that the write replaces.
    Map<Key, List<T>> known = selections;
    Key key = new Key(selection.namespace(), selection.labelSelector());
    List<T> selected = known.get(key);
    if (selected == null) {
      selected = select(selection.namespace(), selection.matches());
      if (known.size() < MAX_SELECTIONS) {
        known.put(key, selected);
      }
    }
    return selected;
  }

  /** Visits only the given namespace, or all of them if it is empty. */
  public List<T> select(String namespace, Predicate<T> matches) {
    Map<Key, Entry<T>> range =
        namespace.isEmpty()
            ? entries
            : entries.subMap(new Key(namespace, ""), new Key(namespace + '\0', ""));
    List<T> selected = new ArrayList<>();
    for (Entry<T> entry : range.values()) {
      if (matches.test(entry.object())) {
        selected.add(entry.object());
      }
    }
    return Collections.unmodifiableList(selected);
  }

  public int size() {
    return entries.size();
  }

  /** The sum of the sizes given to {@link #put}. For the writing thread. */
  public long bytes() {
    return bytes;
  }
}
