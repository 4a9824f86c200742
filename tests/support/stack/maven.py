"""Fetches Java libraries with Maven."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from .install import cache_folder, conda_package, fingerprint, installed, run

MAVEN_VERSION = "3.9.16"
PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
SYSTEM_TRUST_STORES = (Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts"))


def fetch_file(artifact: str, folder: Path) -> Path:
    """Puts one `group:artifact:version[:type:classifier]` in an empty folder. Returns its path."""
    _maven(f"{PLUGIN}:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")
    (file,) = folder.iterdir()
    return file


def jars(name: str, artifacts: Sequence[str], excluded: Sequence[str]) -> list[Path]:
    """The jar of each `group:artifact:version`, and of all that it needs at run time.

    Leaves out the indirect dependencies in `excluded`, each a `group:artifact` in which `*` may
    stand for either part. Installs them on first use, under `name`.
    """
    folder = installed(
        f"{name}-{fingerprint(artifacts, excluded)}",
        lambda folder: _fetch_jars(artifacts, excluded, folder),
    )
    return sorted(folder.glob("*.jar"))


def _fetch_jars(artifacts: Sequence[str], excluded: Sequence[str], folder: Path) -> None:
    exclusions = "".join(f"<exclusion>{_coordinates(name)}</exclusion>" for name in excluded)
    dependencies = "".join(
        f"<dependency>{_coordinates(name)}<exclusions>{exclusions}</exclusions></dependency>"
        for name in artifacts
    )
    with tempfile.TemporaryDirectory() as project:
        pom = Path(project, "pom.xml")
        pom.write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{_coordinates('metasync:stack:1')}"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DincludeTypes=jar", f"-DoutputDirectory={folder}"]
        _maven(f"--file={pom}", f"{PLUGIN}:copy-dependencies", *options)


def _coordinates(name: str) -> str:
    parts = zip(("groupId", "artifactId", "version"), name.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts)


def _maven(*arguments: str) -> None:
    # conda-forge's Java has its own list of authorities, which lacks a company proxy's.
    trust = [f"-Djavax.net.ssl.trustStore={file}" for file in SYSTEM_TRUST_STORES if file.exists()]
    run(
        conda_package("maven", MAVEN_VERSION, "--no-deps") / "bin" / "mvn",
        "--batch-mode",
        "--quiet",
        # Hive's dependencies name repositories that are long gone.
        "--ignore-transitive-repositories",
        f"-Dmaven.repo.local={cache_folder() / 'maven'}",
        "-Daether.dependencyCollector.impl=bf",  # Downloads in parallel.
        *trust[:1],
        *arguments,
    )
