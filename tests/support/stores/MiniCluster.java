import java.io.File;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** MiniCluster PORT FOLDER: serves a copy of the folder as /lake. Its "private" is its owner's. */
public class MiniCluster {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.setInt("dfs.ls.limit", 3); // So that listings are paged.
    // Closing a file would otherwise sleep for 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(settings, new File("data").getAbsoluteFile())
            .nameNodePort(Integer.parseInt(arguments[0]))
            .build();
    cluster.waitActive();
    FileSystem files = cluster.getFileSystem();
    copy(new File(arguments[1]), files, new Path("/lake"));
    files.setPermission(new Path("/lake/private"), new FsPermission("700"));
    Files.createFile(new File("ready").toPath());
    Thread.currentThread().join();
  }

  private static void copy(File from, FileSystem files, Path to) throws Exception {
    if (from.isDirectory()) {
      files.mkdirs(to);
      for (File child : from.listFiles()) {
        copy(child, files, new Path(to, child.getName()));
      }
    } else {
      try (var output = files.create(to)) {
        Files.copy(from.toPath(), output);
      }
    }
  }
}
