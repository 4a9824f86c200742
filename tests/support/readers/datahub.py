"""Runs a recipe with DataHub's own ingestion framework."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.stack.install import python_tools, run

REQUIREMENT = "acryl-datahub[hive-metastore]==1.7.0.19"


def ingest(recipe: str, folder: Path) -> Any:
    """Returns what the recipe's sink wrote to metadata.json. A warning is a failure."""
    python = python_tools("datahub-source", REQUIREMENT) / "python"
    (folder / "recipe.yaml").write_text(recipe)
    variables = [
        f"HOME={folder}",
        "DATAHUB_TELEMETRY_ENABLED=false",
        "METASTORE_PASSWORD=unchecked",
    ]
    script = Path(__file__).with_name("datahub_main.py")
    run("env", *variables, python, "-I", script, "recipe.yaml", cwd=folder)
    return json.loads((folder / "metadata.json").read_text())


def schemas(events: Any) -> Iterator[tuple[str, Any]]:
    """Each dataset's URN and schema."""
    for event in events:
        for snapshot in event.get("proposedSnapshot", {}).values():
            for aspect in snapshot["aspects"]:
                if schema := aspect.get("com.linkedin.pegasus2avro.schema.SchemaMetadata"):
                    yield snapshot["urn"], schema


def columns(schema: Any) -> list[Any]:
    """Leaves out the fields of structs, which DataHub lists beside their columns."""
    names = (re.sub(r"\[[^]]*\]\.", "", field["fieldPath"]) for field in schema["fields"])
    return sorted(
        (name, f["nativeDataType"], f.get("description"), f.get("isPartitioningKey", False))
        for name, f in zip(names, schema["fields"], strict=True)
        if "." not in name
    )
