"""Object stores and HDFS on loopback, and a gateway that counts, delays and breaks requests."""
