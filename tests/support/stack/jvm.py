"""How the Java servers are configured and launched."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from .install import fingerprint, installed, run

LOG_SETTINGS = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %p %c{1}: %m%n
rootLogger.level = WARN
rootLogger.appenderRef.console.ref = console
"""


def write_settings(folder: Path, settings: Mapping[str, str]) -> None:
    """Writes hive-site.xml and the logging settings into `folder`/conf."""
    conf = folder / "conf"
    conf.mkdir(parents=True)
    logging = {
        "hive.log4j.file": str(conf / "log4j2.properties"),
        "hive.async.log.enabled": "false",
    }
    write_site(conf / "hive-site.xml", {**logging, **settings})
    (conf / "log4j2.properties").write_text(LOG_SETTINGS)


def write_site(file: Path, settings: Mapping[str, str]) -> None:
    """Writes hive-site.xml, core-site.xml or one of their kind."""
    root = ElementTree.Element("configuration")
    for name, value in settings.items():
        entry = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(entry, "name").text = name
        ElementTree.SubElement(entry, "value").text = value
    ElementTree.ElementTree(root).write(file, encoding="utf-8")


def java_command(
    java: str | Path, jars: Sequence[Path], folder: Path, *, for_benchmark: bool = False
) -> list[str | Path]:
    """The command up to the main class, for a server whose settings are in `folder`/conf."""
    # The optimising compiler costs a short run more than it saves, but a benchmark must have it.
    tuning = ["-Xmx4g"] if for_benchmark else ["-Xmx1g", "-Xms64m", "-XX:TieredStopAtLevel=1"]
    return [
        java,
        *tuning,
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        # Java 8 does not know --add-opens.
        "-XX:+IgnoreUnrecognizedVMOptions",
        "--add-opens=java.base/java.net=ALL-UNNAMED",
        "-Dfile.encoding=UTF-8",
        "-Djava.net.preferIPv4Stack=true",
        f"-Duser.home={folder}",
        f"-Djava.io.tmpdir={folder}",
        f"-Dlog4j.configurationFile={folder}/conf/log4j2.properties",
        "-cp",
        ":".join(map(str, [folder / "conf", *jars])),
    ]


def java_environment() -> dict[str, str]:
    """Confines a JVM to loopback, and lets it name files in UTF-8."""
    source = Path(__file__).with_name("loopback.cc")

    def install(folder: Path) -> None:
        folder.mkdir()
        run("c++", "-shared", "-fPIC", "-Wl,--as-needed", "-o", folder / "loopback.so", source)

    library = installed(f"loopback-{fingerprint(source.read_text())}", install) / "loopback.so"
    return {"LD_PRELOAD": str(library), "LC_ALL": "C.UTF-8"}
