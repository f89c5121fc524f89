"""Data as earlier releases wrote it. Never make these files again: add a migration."""

import base64
import gzip
import json
import tarfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

FOLDERS = sorted(Path(__file__).parent.glob("format-*.tar.gz"))


def unpack(folder, archive=FOLDERS[0]):
    with tarfile.open(archive) as opened:
        opened.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
        opened.extractall(folder)
    return folder


def _value(stored):
    if not isinstance(stored, dict):
        return stored
    return base64.b64decode(stored["base64"]) if "base64" in stored else datetime.fromisoformat(stored["datetime"])


def load(database, version):
    """Fills Neo4j as that format's release did from its frozen journal, beside the indexes that it has."""
    dump = json.loads(gzip.decompress(Path(__file__).with_name(f"format-{version}-neo4j.json.gz").read_bytes()))
    for statement in dump["schema"]:
        database.cypher(statement)
    nodes, relationships = defaultdict(list), defaultdict(list)
    for label, properties in dump["nodes"]:
        nodes[label].append({name: _value(it) for name, it in properties.items()})
    for start_label, start, kind, end_label, end, properties in dump["relationships"]:
        relationships[start_label, kind, end_label].append(
            [start, end, {k: _value(it) for k, it in properties.items()}]
        )
    for label, rows in nodes.items():
        database.cypher(f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=rows)
    for (start, kind, end), rows in relationships.items():
        found = f"MATCH (a:{start} {{lineageId: row[0]}}), (b:{end} {{lineageId: row[1]}})"
        database.cypher(f"UNWIND $rows AS row {found} CREATE (a)-[r:{kind}]->(b) SET r = row[2]", rows=rows)
