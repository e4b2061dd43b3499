import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import org.apache.avro.Schema;

/**
 * Arguments: the schema, whether JSON is CBOR, whether to write Avro, and the number of passes. It reads a count and
 * that many messages, each after its length. It writes each one's output likewise, and then the median CPU nanoseconds
 * for one. Only its own thread counts, so compiling and collecting garbage are free.
 */
public final class Conversion {
  private static final long WARM_UP_NANOSECONDS = 2_000_000_000L;

  private Conversion() {}

  public static void main(String[] arguments) throws IOException {
    Converter converter = new Converter(new Schema.Parser().parse(arguments[0]), Boolean.parseBoolean(arguments[1]));
    boolean isToAvro = Boolean.parseBoolean(arguments[2]);
    DataInputStream input = new DataInputStream(new BufferedInputStream(System.in));
    byte[][] messages = new byte[input.readInt()][];
    for (int index = 0; index < messages.length; index++) {
      messages[index] = input.readNBytes(input.readInt());
    }
    DataOutputStream output = new DataOutputStream(new BufferedOutputStream(System.out));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (byte[] message : messages) {
      convert(converter, isToAvro, message, out);
      output.writeInt(out.size());
      out.writeTo(output);
    }
    for (long warm = System.nanoTime() + WARM_UP_NANOSECONDS; System.nanoTime() < warm; ) {
      pass(converter, isToAvro, messages, out);
    }
    long[] times = new long[Integer.parseInt(arguments[3])];
    for (int index = 0; index < times.length; index++) {
      times[index] = pass(converter, isToAvro, messages, out);
    }
    Arrays.sort(times);
    output.writeDouble((double) times[times.length / 2] / messages.length);
    output.flush();
  }

  private static long pass(Converter converter, boolean isToAvro, byte[][] messages, ByteArrayOutputStream out)
      throws IOException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long start = threads.getCurrentThreadCpuTime();
    for (byte[] message : messages) {
      convert(converter, isToAvro, message, out);
    }
    return threads.getCurrentThreadCpuTime() - start;
  }

  private static void convert(Converter converter, boolean isToAvro, byte[] message, ByteArrayOutputStream out)
      throws IOException {
    out.reset();
    if (isToAvro) {
      converter.toAvro(message, out);
    } else {
      converter.toJson(message, 0, out);
    }
  }
}
