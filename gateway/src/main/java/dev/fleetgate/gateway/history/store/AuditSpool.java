package dev.fleetgate.gateway.history.store;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.registry.GroupVersionKind;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Collects all that one audit saw, compressed and in bounded memory, until it is written. */
public final class AuditSpool implements AuditListener, AutoCloseable {
  /** Writing an audit takes 8 bytes of memory for each, and may take 4% of the heap. */
  private static final long MAX_KEYS = Math.min(4_000_000, Runtime.getRuntime().maxMemory() / 200);

  /** {@code writeUTF} takes 65,535 bytes, and a character has up to three. */
  private static final int MAX_TEXT_LENGTH = 8192;

  /** What one policy says about an object. The exemption's set and name may be empty. */
  record Statement(String action, String exemptionSet, String exemption, String message) {
    static Statement of(AuditViolation violation) {
      ExemptionId exemption =
          Objects.requireNonNullElse(violation.exemption(), new ExemptionId("", ""));
      return new Statement(
          EnumNames.of(violation.action()), exemption.set(), exemption.name(), violation.message());
    }

    boolean differsOnlyInMessage(Statement other) {
      return equals(new Statement(other.action, other.exemptionSet, other.exemption, message));
    }
  }

  record Subject(long key, PolicyId policy, ObjectRef object, List<Statement> statements) {}

  @FunctionalInterface
  interface SubjectHandler {
    void accept(Subject subject) throws SQLException;
  }

  private final SpoolBuffer buffer = new SpoolBuffer();
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final DeflaterOutputStream compressed = new DeflaterOutputStream(buffer, deflater, 8192);
  private final DataOutputStream out = new DataOutputStream(new BufferedOutputStream(compressed));
  private @Nullable IOException failure;
  private int keys;

  /** A sum, so that the order of the objects does not matter. */
  private long digest;

  @Override
  public void evaluated(ObjectRef object, List<AuditViolation> violations) {
    if (violations.isEmpty()) {
      return;
    }
    violations.stream()
        .collect(
            Collectors.groupingBy(
                AuditViolation::policy,
                LinkedHashMap::new,
                Collectors.mapping(Statement::of, Collectors.toList())))
        .forEach(
            (policy, statements) ->
                add(AuditKeys.subject(policy, object), texts(policy, object, statements)));
  }

  private static List<String> texts(PolicyId policy, ObjectRef object, List<Statement> statements) {
    List<String> texts =
        Lists.newArrayList(
            policy.set(),
            policy.name(),
            object.apiVersion(),
            object.kind(),
            object.namespace(),
            object.name());
    statements.forEach(
        each ->
            Collections.addAll(
                texts, each.action, each.exemptionSet, each.exemption, each.message));
    texts.replaceAll(text -> Transaction.storable(Texts.cut(text, MAX_TEXT_LENGTH)));
    return texts;
  }

  @Override
  public void undetermined(ObjectRef object, @Nullable PolicyId policy) {
    add(AuditKeys.undetermined(policy, object), List.of());
  }

  @Override
  public void listedAll(GroupVersionKind kind, String namespace, List<PolicyId> policies) {
    policies.forEach(policy -> add(AuditKeys.listed(policy, kind, namespace), List.of()));
  }

  private void add(long key, List<String> texts) {
    if (failure != null) {
      return;
    }
    try {
      if (++keys > MAX_KEYS) {
        throw new IOException("there are more than " + MAX_KEYS);
      }
      digest += texts.isEmpty() ? key : AuditKeys.hash(texts.toArray(String[]::new));
      out.writeLong(key);
      out.writeInt(texts.size());
      for (String text : texts) {
        out.writeUTF(text);
      }
    } catch (IOException error) {
      failure = error;
    }
  }

  /** Throws if some of the results could not be kept. */
  void finish() throws IOException {
    if (failure != null) {
      throw failure;
    }
    out.flush();
    compressed.finish();
    deflater.end();
  }

  long digest() {
    return digest;
  }

  int size() {
    return keys;
  }

  long weight() {
    return buffer.weight();
  }

  /** The sorted keys of all subjects, of what was undetermined, and of what was listed. */
  long[] keys() throws SQLException {
    long[] all = new long[keys];
    read((index, key, texts) -> all[index] = key);
    Arrays.sort(all);
    return all;
  }

  void forEachSubject(SubjectHandler handler) throws SQLException {
    read(
        (index, key, texts) -> {
          if (!texts.isEmpty()) {
            handler.accept(subject(key, texts.iterator()));
          }
        });
  }

  private static Subject subject(long key, Iterator<String> texts) {
    PolicyId policy = new PolicyId(texts.next(), texts.next());
    ObjectRef object = new ObjectRef(texts.next(), texts.next(), texts.next(), texts.next(), "");
    List<Statement> statements = new ArrayList<>();
    while (texts.hasNext()) {
      statements.add(new Statement(texts.next(), texts.next(), texts.next(), texts.next()));
    }
    return new Subject(key, policy, object, statements);
  }

  @FunctionalInterface
  private interface EntryHandler {
    void accept(int index, long key, List<String> texts) throws SQLException;
  }

  private void read(EntryHandler handler) throws SQLException {
    Inflater inflater = new Inflater();
    try {
      DataInputStream in =
          new DataInputStream(
              new BufferedInputStream(new InflaterInputStream(buffer.read(), inflater, 8192)));
      for (int index = 0; index < keys; index++) {
        long key = in.readLong();
        List<String> texts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
          texts.add(in.readUTF());
        }
        handler.accept(index, key, texts);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    } finally {
      inflater.end();
    }
  }

  @Override
  public void close() {
    deflater.end();
    buffer.close();
  }
}
