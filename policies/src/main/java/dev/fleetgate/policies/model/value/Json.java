package dev.fleetgate.policies.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/** Reads and writes {@link Value}s as JSON. Bad input throws {@link JacksonException}. */
public final class Json {
  /** The deepest nesting that is read. Code that recurses over a parsed value relies on it. */
  public static final int MAX_DEPTH = 256;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          // Jackson copies its whole table of names for a document that has a new one, as most
          // objects do in their managedFields.
          .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(4 * MAX_DEPTH).build())
          .build();

  private static final ObjectWriteContext INDENTED =
      new ObjectWriteContext.Base() {
        @Override
        public PrettyPrinter getPrettyPrinter() {
          Separators separators =
              Separators.createDefaultInstance()
                  .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                  .withObjectEmptySeparator("")
                  .withArrayEmptySeparator("");
          return new DefaultPrettyPrinter(separators).withArrayIndenter(new DefaultIndenter());
        }
      };

  /** In a larger document, a string for each use of a name would add half to its memory. */
  static final int SHARE_NAMES_ABOVE = 8 << 10;

  static final int MAX_SHARED_NAMES = 1 << 16;

  private static final SharedKeys SHARED_KEYS = new SharedKeys(32);

  private Json() {}

  public static Value parse(String json) {
    return parse(json.getBytes(UTF_8));
  }

  /** Parses exactly one value. */
  public static Value parse(byte[] json) {
    Value common = CommonJsonReader.read(json, SHARED_KEYS, namesFor(json));
    return common != null ? common : parseWithJackson(json);
  }

  private static @Nullable Map<String, String> namesFor(byte[] json) {
    return json.length > SHARE_NAMES_ABOVE ? new HashMap<>() : null;
  }

  static Value parseWithJackson(byte[] json) {
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), json)) {
      parser.nextToken();
      Value value = read(parser, namesFor(json));
      if (parser.nextToken() != null) {
        throw new StreamReadException(parser, "more follows the JSON value");
      }
      return value;
    }
  }

  public static JsonParser parser(String json) {
    return FACTORY.createParser(ObjectReadContext.empty(), json);
  }

  /** For a document that is too large to hold as text. */
  public static JsonParser parser(InputStream json) {
    return FACTORY.createParser(ObjectReadContext.empty(), json);
  }

  /** Reads the value that starts at the current token, and stops on its last token. */
  public static Value read(JsonParser parser) {
    return read(parser, null);
  }

  private static Value read(JsonParser parser, @Nullable Map<String, String> names) {
    JsonToken token = parser.currentToken();
    if (token == null) {
      throw new StreamReadException(parser, "there is no JSON value");
    }
    return switch (token) {
      case START_OBJECT -> readMap(parser, names);
      case START_ARRAY -> readList(parser, names);
      case VALUE_STRING -> new StringValue(parser.getString());
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? readDouble(parser)
              : IntValue.of(parser.getLongValue());
      case VALUE_NUMBER_FLOAT -> readDouble(parser);
      case VALUE_TRUE -> BoolValue.TRUE;
      case VALUE_FALSE -> BoolValue.FALSE;
      case VALUE_NULL -> NullValue.NULL;
      case END_OBJECT, END_ARRAY, PROPERTY_NAME, VALUE_EMBEDDED_OBJECT, NOT_AVAILABLE ->
          throw new StreamReadException(parser, "expected a JSON value");
    };
  }

  /** What is wrong with the input, without quoting any of it: it may hold a secret. */
  public static String cause(JacksonException error) {
    String message = error.getOriginalMessage();
    if (error instanceof StreamConstraintsException && message.contains("nesting depth")) {
      return "nesting is deeper than " + MAX_DEPTH + " levels";
    }
    return message.startsWith("Unrecognized token")
        ? "Unrecognized token; a string needs double quotes"
        : message.replaceAll("(?s) \\((start marker|for \\w+ starting) at .*", "");
  }

  private static Value readDouble(JsonParser parser) {
    double number = parser.getDoubleValue();
    if (Double.isInfinite(number)) {
      throw new StreamReadException(parser, "a number is too large");
    }
    return new DoubleValue(number);
  }

  /** The equal name that the document has had before, if it keeps its names. */
  static String shared(String name, @Nullable Map<String, String> names) {
    if (names == null) {
      return name;
    }
    if (names.size() == MAX_SHARED_NAMES) {
      names.clear();
    }
    return requireNonNullElse(names.putIfAbsent(name, name), name);
  }

  private static MapValue readMap(JsonParser parser, @Nullable Map<String, String> names) {
    MapValue.Builder members = MapValue.builder();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      members.put(shared(name, names), read(parser, names));
    }
    return members.build();
  }

  private static ListValue readList(JsonParser parser, @Nullable Map<String, String> names) {
    List<Value> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(read(parser, names));
    }
    return ListValue.copyOf(items);
  }

  public static byte[] bytes(Value value) {
    return write(value, ObjectWriteContext.empty());
  }

  public static String text(Value value) {
    return new String(bytes(value), UTF_8);
  }

  public static String indented(Value value) {
    return new String(write(value, INDENTED), UTF_8);
  }

  private static byte[] write(Value value, ObjectWriteContext style) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    try (JsonGenerator out = FACTORY.createGenerator(style, bytes)) {
      write(value, out);
    }
    return bytes.toByteArray();
  }

  /** For a document that is too large to hold. Closing it leaves the writer open. */
  public static JsonGenerator indenting(Writer out) {
    return FACTORY
        .createGenerator(INDENTED, out)
        .configure(StreamWriteFeature.AUTO_CLOSE_TARGET, false);
  }

  public static void write(Value value, JsonGenerator out) {
    if (value instanceof StringValue string) {
      out.writeString(string.value());
    } else if (value instanceof MapValue map) {
      out.writeStartObject();
      for (int i = 0; i < map.size(); i++) {
        out.writeName(map.keyAt(i));
        write(map.valueAt(i), out);
      }
      out.writeEndObject();
    } else if (value instanceof ListValue list) {
      out.writeStartArray();
      for (int i = 0; i < list.size(); i++) {
        write(list.get(i), out);
      }
      out.writeEndArray();
    } else if (value instanceof IntValue number) {
      out.writeNumber(number.value());
    } else if (value instanceof DoubleValue number) {
      out.writeNumber(number.value());
    } else if (value instanceof BoolValue bool) {
      out.writeBoolean(bool.value());
    } else if (value.isNull()) {
      out.writeNull();
    } else {
      throw new IllegalArgumentException("not a JSON value: " + value.getClass().getSimpleName());
    }
  }
}
