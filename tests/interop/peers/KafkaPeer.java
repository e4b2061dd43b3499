import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;

/** Java's own Kafka clients. Answers each line of JSON with one. Keys and values travel as text. */
public final class KafkaPeer {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** One of Java's serializers, and the text for its values. */
  private record Type<T>(Serde<T> serde, Function<String, T> parse, Function<T, String> print) {
    byte[] write(JsonNode text) {
      return text.isTextual() ? serde.serializer().serialize("", parse.apply(text.asText())) : null;
    }

    String read(byte[] bytes) {
      return bytes == null ? null : print.apply(serde.deserializer().deserialize("", bytes));
    }
  }

  private final String servers;
  private final Admin admin;

  private KafkaPeer(String servers) {
    this.servers = servers;
    this.admin = Admin.create(settings());
  }

  public static void main(String[] arguments) throws Exception {
    KafkaPeer peer = new KafkaPeer(arguments[0]);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.writeBytes(JSON.writeValueAsBytes(peer.run(JSON.readTree(line))));
      System.out.println();
    }
  }

  private Object run(JsonNode command) throws Exception {
    String name = command.get("name").asText();
    return switch (command.get("do").asText()) {
      case "create" -> admin.createTopics(List.of(new NewTopic(name, command.get("partitions").asInt(), (short) 1)))
          .numPartitions(name).get();
      case "user" -> addUser(name, command);
      case "committed" -> admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get()
          .values().stream().mapToLong(OffsetAndMetadata::offset).sum();
      case "write" -> write(name, command);
      case "read" -> read(name, command);
      default -> throw new IllegalArgumentException("unknown command");
    };
  }

  private Map<String, Object> settings() {
    return new HashMap<>(Map.of("bootstrap.servers", servers));
  }

  private static Type<?> type(JsonNode name) {
    Base64.Decoder decoder = Base64.getDecoder();
    Base64.Encoder encoder = Base64.getEncoder();
    return switch (name.asText("STRING")) {
      case "STRING" -> new Type<>(Serdes.String(), text -> text, text -> text);
      case "SHORT" -> new Type<>(Serdes.Short(), Short::valueOf, Object::toString);
      case "INTEGER" -> new Type<>(Serdes.Integer(), Integer::valueOf, Object::toString);
      case "LONG" -> new Type<>(Serdes.Long(), Long::valueOf, Object::toString);
      case "FLOAT" -> new Type<>(Serdes.Float(), Float::valueOf, Object::toString);
      case "DOUBLE" -> new Type<>(Serdes.Double(), Double::valueOf, Object::toString);
      case "UUID" -> new Type<>(Serdes.UUID(), UUID::fromString, Object::toString);
      case "BYTEARRAY" -> new Type<>(Serdes.ByteArray(), decoder::decode, encoder::encodeToString);
      case "BYTES" -> new Type<>(
          Serdes.Bytes(), text -> Bytes.wrap(decoder.decode(text)), bytes -> encoder.encodeToString(bytes.get()));
      default -> throw new IllegalArgumentException("unknown type");
    };
  }

  private Void addUser(String name, JsonNode command) throws Exception {
    ScramMechanism mechanism = ScramMechanism.fromMechanismName(command.get("mechanism").asText());
    String password = command.get("password").asText();
    var user = new UserScramCredentialUpsertion(name, new ScramCredentialInfo(mechanism, 4096), password);
    return admin.alterUserScramCredentials(List.of(user)).all().get();
  }

  /** Gives the partition of each record. */
  private List<Integer> write(String topic, JsonNode command) throws Exception {
    Type<?> type = type(command.path("type"));
    Map<String, Object> settings = settings();
    settings.put("compression.type", command.path("compression").asText("none"));
    // A topic's leader may not be ready yet, and a retry must not be overtaken.
    settings.put("max.in.flight.requests.per.connection", 1);
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    var bytes = Serdes.ByteArray().serializer();
    try (var producer = new KafkaProducer<>(settings, bytes, bytes)) {
      for (JsonNode given : command.get("records")) {
        var record = new ProducerRecord<>(topic, type.write(given.path("key")), type.write(given.path("value")));
        for (JsonNode header : given.path("headers")) {
          record.headers().add(header.get(0).asText(), type(JSON.nullNode()).write(header.get(1)));
        }
        sent.add(producer.send(record));
      }
    }
    List<Integer> partitions = new ArrayList<>();
    for (Future<RecordMetadata> confirmation : sent) {
      partitions.add(confirmation.get().partition());
    }
    return partitions;
  }

  /** Waits for `count` records, and gives them with any more that the topic has by then. */
  private ArrayNode read(String topic, JsonNode command) {
    Type<?> type = type(command.path("type"));
    Map<String, Object> settings = settings();
    settings.put("auto.offset.reset", "earliest");
    settings.put("fetch.max.wait.ms", 20);
    ArrayNode records = JSON.createArrayNode();
    var bytes = Serdes.ByteArray().deserializer();
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream().map(info -> new TopicPartition(topic, info.partition())).toList();
      consumer.assign(partitions);
      while (records.size() < command.get("count").asInt()
          || records.size() < consumer.endOffsets(partitions).values().stream().mapToLong(end -> end).sum()) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
          ObjectNode shown = records.addObject().put("partition", record.partition());
          shown.put("key", type.read(record.key())).put("value", type.read(record.value()));
          ArrayNode headers = shown.putArray("headers");
          for (Header header : record.headers()) {
            headers.addArray().add(header.key()).add(type(JSON.nullNode()).read(header.value()));
          }
        }
      }
    }
    return records;
  }
}
