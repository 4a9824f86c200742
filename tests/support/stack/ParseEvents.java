import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/** Parses each "type, format, message" line of a file with Hive's own classes, and prints it. */
public class ParseEvents {
  static Object deserializer(String format) throws Exception {
    Class<?> factory = Class.forName("org.apache.hadoop.hive.metastore.messaging.MessageFactory");
    Object encoder;
    try {
      encoder = factory.getMethod("getInstance", String.class).invoke(null, format);
    } catch (NoSuchMethodException beforeHive4) {
      encoder = factory.getMethod("getInstance").invoke(null);
    }
    return encoder.getClass().getMethod("getDeserializer").invoke(encoder);
  }

  public static void main(String[] arguments) throws Exception {
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      String[] parts = line.split("\t", 3);
      Object parser = deserializer(parts[1]);
      Method parse = parser.getClass().getMethod("getEventMessage", String.class, String.class);
      Object message = parse.invoke(parser, parts[0], parts[2]);
      message.getClass().getMethod("checkValid").invoke(message);
      StringBuilder records = new StringBuilder("parsed " + parts[0]);
      // The records inside a message are parsed only when they are asked for.
      for (Method getter : message.getClass().getMethods()) {
        if (getter.getName().matches("get.*Obj(s|Before|After)?") && getter.getParameterCount() == 0) {
          records.append(" ").append(getter.invoke(message));
        }
      }
      System.out.println(records);
    }
  }
}
