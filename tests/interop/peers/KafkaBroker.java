import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs Apache Kafka from the `server.properties` in a folder, and prints `true` once it is ready. When its input
 * closes it removes the folder and ends, so it cannot outlive the tests, however they end.
 */
public final class KafkaBroker {
  private KafkaBroker() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    new Thread(() -> endWithInput(folder)).start();
    String file = folder.resolve("server.properties").toString();
    if (!Files.exists(folder.resolve("log"))) {
      StorageTool.execute(new String[] {"format", "-c", file, "--cluster-id=" + Uuid.randomUuid()}, System.err);
    }
    Properties properties = Utils.loadProps(file);
    new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM).startup();
    System.out.println(true);
  }

  private static void endWithInput(Path folder) {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
      try (Stream<Path> paths = Files.walk(folder)) {
        paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
      }
    } catch (IOException error) {
      error.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
