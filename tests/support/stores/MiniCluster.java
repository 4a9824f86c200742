import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * MiniCluster PORT FOLDER: serves a copy of the folder as /lake. Its "private" is its owner's. The
 * file "ready" then gives the name nodes' web ports. With Kerberos, a standby comes first.
 */
public class MiniCluster {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new HdfsConfiguration();
    // Closing a file would otherwise sleep for 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    UserGroupInformation.setConfiguration(settings);
    boolean secure = UserGroupInformation.isSecurityEnabled();
    MiniDFSNNTopology.NSConf service = new MiniDFSNNTopology.NSConf(secure ? "lakes" : null);
    if (secure) {
      service.addNN(new MiniDFSNNTopology.NNConf("a"));
    }
    int port = Integer.parseInt(arguments[0]);
    service.addNN(new MiniDFSNNTopology.NNConf(secure ? "b" : null).setIpcPort(port));
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(settings, new File("data").getAbsoluteFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .build();
    cluster.waitActive();
    int active = cluster.getNumNameNodes() - 1;
    if (secure) {
      cluster.transitionToActive(active);
    }
    FileSystem files = cluster.getFileSystem(active);
    files.mkdirs(new Path("/lake/private"));
    copy(new File(arguments[1]), files, new Path("/lake"));
    files.setPermission(new Path("/lake/private"), new FsPermission("700"));
    List<String> ports = new ArrayList<>();
    for (int index = 0; index <= active; index++) {
      NameNode node = cluster.getNameNode(index);
      ports.add("" + (secure ? node.getHttpsAddress() : node.getHttpAddress()).getPort());
    }
    Files.write(new File("ports").toPath(), ports);
    Files.move(new File("ports").toPath(), new File("ready").toPath());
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
