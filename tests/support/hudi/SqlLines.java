import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;

/** Answers each line of input, a Spark SQL statement as a JSON string, with a line of JSON. */
public class SqlLines {
  public static void main(String[] arguments) throws Exception {
    PrintStream replies = System.out;
    System.setOut(System.err); // Spark and Hudi log to standard output.
    ObjectMapper json = new ObjectMapper();
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in));
    SparkSession spark = SparkSession.builder().getOrCreate();
    for (String line = statements.readLine(); line != null; line = statements.readLine()) {
      Map<String, Object> reply;
      try {
        String statement = json.readValue(line, String.class);
        reply = Map.of("rows", spark.sql(statement).toJSON().collectAsList());
      } catch (Exception error) {
        reply = Map.of("error", ExceptionUtils.getStackTrace(error));
      }
      replies.println(json.writeValueAsString(reply));
    }
    System.exit(0);
  }
}
