import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.Utf8;

/**
 * Jackson's streaming API straight onto Avro's binary encoder and decoder, with no data binding and no generic
 * record. Its only unions are those of null and one other type, in that order.
 */
final class Converter {
  /** A schema with its look-ups prepared. */
  private static final class Node {
    final Schema.Type type;
    final Node[] children;
    final SerializedString[] names;
    final Map<String, Integer> places = new HashMap<>();

    Node(Schema schema) {
      type = schema.getType();
      List<Schema> inner = switch (type) {
        case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
        case ARRAY -> List.of(schema.getElementType());
        case MAP -> List.of(schema.getValueType());
        case UNION -> List.of(schema.getTypes().get(1));
        default -> List.of();
      };
      List<String> words = switch (type) {
        case RECORD -> schema.getFields().stream().map(Schema.Field::name).toList();
        case ENUM -> schema.getEnumSymbols();
        default -> List.of();
      };
      children = inner.stream().map(Node::new).toArray(Node[]::new);
      names = words.stream().map(SerializedString::new).toArray(SerializedString[]::new);
      words.forEach(word -> places.put(word.intern(), places.size()));
    }
  }

  private final Node root;
  private final JsonFactory factory;
  private final Utf8 text = new Utf8();
  private BinaryEncoder encoder;
  private BinaryDecoder decoder;

  Converter(Schema schema, boolean isCbor) {
    root = new Node(schema);
    factory = isCbor ? new CBORFactory() : JsonFactory.builder()
        .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();
  }

  void toAvro(byte[] json, ByteArrayOutputStream out) throws IOException {
    encoder = EncoderFactory.get().binaryEncoder(out, encoder);
    try (JsonParser parser = factory.createParser(json)) {
      parser.nextToken();
      write(root, read(root, parser));
    }
    encoder.flush();
  }

  void toJson(byte[] datum, int start, ByteArrayOutputStream out) throws IOException {
    decoder = DecoderFactory.get().binaryDecoder(datum, start, datum.length - start, decoder);
    try (JsonGenerator generator = factory.createGenerator(out)) {
      copy(root, generator);
    }
  }

  private Object read(Node node, JsonParser parser) throws IOException {
    return switch (node.type) {
      case STRING -> parser.getText();
      case INT, LONG -> parser.getLongValue();
      case DOUBLE -> parser.getDoubleValue();
      case BOOLEAN -> parser.getBooleanValue();
      case ENUM -> node.places.get(parser.getText());
      case UNION -> parser.currentToken() == JsonToken.VALUE_NULL ? null : read(node.children[0], parser);
      case RECORD -> {
        Object[] fields = new Object[node.children.length];
        for (String name; (name = parser.nextFieldName()) != null; ) {
          int place = node.places.get(name);
          parser.nextToken();
          fields[place] = read(node.children[place], parser);
        }
        yield fields;
      }
      case ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(node.children[0], parser));
        }
        yield items;
      }
      case MAP -> {
        List<Object> keysAndValues = new ArrayList<>();
        for (String key; (key = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          keysAndValues.add(key);
          keysAndValues.add(read(node.children[0], parser));
        }
        yield keysAndValues;
      }
      default -> throw new IOException("no benchmark has " + node.type);
    };
  }

  private void write(Node node, Object value) throws IOException {
    switch (node.type) {
      case STRING -> encoder.writeString((String) value);
      case INT, LONG -> encoder.writeLong((Long) value);
      case DOUBLE -> encoder.writeDouble((Double) value);
      case BOOLEAN -> encoder.writeBoolean((Boolean) value);
      case ENUM -> encoder.writeEnum((Integer) value);
      case UNION -> {
        encoder.writeIndex(value == null ? 0 : 1);
        if (value != null) {
          write(node.children[0], value);
        }
      }
      case RECORD -> {
        for (int place = 0; place < node.children.length; place++) {
          write(node.children[place], ((Object[]) value)[place]);
        }
      }
      default -> {
        List<?> items = (List<?>) value;
        boolean isMap = node.type == Schema.Type.MAP;
        encoder.setItemCount(isMap ? items.size() / 2 : items.size());
        for (int at = 0; at < items.size(); ) {
          if (isMap) {
            encoder.writeString((String) items.get(at++));
          }
          write(node.children[0], items.get(at++));
        }
        encoder.writeArrayEnd();
      }
    }
  }

  private void copy(Node node, JsonGenerator json) throws IOException {
    switch (node.type) {
      case STRING -> json.writeUTF8String(decoder.readString(text).getBytes(), 0, text.getByteLength());
      case INT, LONG -> json.writeNumber(decoder.readLong());
      case DOUBLE -> json.writeNumber(decoder.readDouble());
      case BOOLEAN -> json.writeBoolean(decoder.readBoolean());
      case ENUM -> json.writeString(node.names[decoder.readEnum()]);
      case UNION -> {
        if (decoder.readIndex() == 0) {
          json.writeNull();
        } else {
          copy(node.children[0], json);
        }
      }
      case RECORD -> {
        json.writeStartObject();
        for (int place = 0; place < node.children.length; place++) {
          json.writeFieldName(node.names[place]);
          copy(node.children[place], json);
        }
        json.writeEndObject();
      }
      case ARRAY -> {
        json.writeStartArray();
        for (long left = decoder.readArrayStart(); left > 0; left = left > 1 ? left - 1 : decoder.arrayNext()) {
          copy(node.children[0], json);
        }
        json.writeEndArray();
      }
      default -> {
        json.writeStartObject();
        for (long left = decoder.readMapStart(); left > 0; left = left > 1 ? left - 1 : decoder.mapNext()) {
          json.writeFieldName(decoder.readString(text).toString());
          copy(node.children[0], json);
        }
        json.writeEndObject();
      }
    }
  }
}
