import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Kafka to Kafka, at least once, until it is killed. Arguments: `loop` or `streams`, the broker, the two topics, the
 * schema, and whether to write Avro. The schema's id is fixed, which spares it a registry's client.
 */
public final class Pipeline {
  private static final byte[] PREFIX = {0, 0, 0, 0, 1};
  private static final long COMMIT_MILLISECONDS = 1000;

  private final Converter converter;
  private final boolean isToAvro;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  private Pipeline(String schema, boolean isToAvro) {
    this.converter = new Converter(new Schema.Parser().parse(schema), false);
    this.isToAvro = isToAvro;
  }

  public static void main(String[] arguments) {
    Pipeline pipeline = new Pipeline(arguments[4], Boolean.parseBoolean(arguments[5]));
    Properties settings = new Properties();
    settings.putAll(Map.of("bootstrap.servers", arguments[1], "auto.offset.reset", "earliest", "max.poll.records", 10_000,
        "acks", "all", "compression.type", "lz4", "linger.ms", 5, "batch.size", 1 << 19, "check.crcs", false,
        "receive.buffer.bytes", 1 << 20, "send.buffer.bytes", 1 << 20));
    if (arguments[0].equals("streams")) {
      pipeline.stream(settings, arguments[2], arguments[3]);
    } else {
      pipeline.loop(settings, arguments[2], arguments[3]);
    }
  }

  private byte[] convert(byte[] value) {
    out.reset();
    try {
      if (isToAvro) {
        out.writeBytes(PREFIX);
        converter.toAvro(value, out);
      } else {
        converter.toJson(value, PREFIX.length, out);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return out.toByteArray();
  }

  private void stream(Properties settings, String from, String to) {
    settings.putAll(Map.of("application.id", to, "commit.interval.ms", COMMIT_MILLISECONDS,
        "buffered.records.per.partition", 100_000));
    var bytes = Serdes.ByteArray();
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(from, Consumed.with(bytes, bytes)).mapValues(this::convert).to(to, Produced.with(bytes, bytes));
    new KafkaStreams(builder.build(), settings).start();
  }

  private void loop(Properties settings, String from, String to) {
    settings.putAll(Map.of("group.id", to, "enable.auto.commit", false));
    var bytes = Serdes.ByteArray();
    Callback endOnFailure = (metadata, error) -> {
      if (error != null) {
        Runtime.getRuntime().halt(1);
      }
    };
    try (var consumer = new KafkaConsumer<>(settings, bytes.deserializer(), bytes.deserializer());
        var producer = new KafkaProducer<>(settings, bytes.serializer(), bytes.serializer())) {
      consumer.subscribe(List.of(from));
      for (long committed = System.currentTimeMillis(); ; ) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          producer.send(new ProducerRecord<>(to, record.key(), convert(record.value())), endOnFailure);
        }
        if (System.currentTimeMillis() - committed >= COMMIT_MILLISECONDS) {
          producer.flush();
          consumer.commitAsync();
          committed = System.currentTimeMillis();
        }
      }
    }
  }
}
