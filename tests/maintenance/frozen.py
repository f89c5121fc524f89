"""Data as earlier releases wrote it. Never make these files again: add a migration."""

import base64
import gzip
import json
import tarfile
from collections import defaultdict
from pathlib import Path

FOLDERS = sorted(Path(__file__).parent.glob("format-*.tar.gz"))


def unpack(folder, archive=FOLDERS[0]):
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="data")
    return folder


def load_format_1(database):
    """Fills Neo4j as the first release did from the journal of `format-1.tar.gz`, beside the indexes that it has."""
    dump = json.loads(gzip.decompress(Path(__file__).with_name("format-1-neo4j.json.gz").read_bytes()))
    for statement in dump["schema"]:
        database.cypher(statement)
    nodes, relationships = defaultdict(list), defaultdict(list)
    for label, properties in dump["nodes"]:
        blobs = {name: base64.b64decode(it["base64"]) for name, it in properties.items() if isinstance(it, dict)}
        nodes[label].append(properties | blobs)
    for start_label, start, kind, end_label, end, properties in dump["relationships"]:
        relationships[start_label, kind, end_label].append([start, end, properties])
    for label, rows in nodes.items():
        database.cypher(f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=rows)
    for (start, kind, end), rows in relationships.items():
        found = f"MATCH (a:{start} {{lineageId: row[0]}}), (b:{end} {{lineageId: row[1]}})"
        database.cypher(f"UNWIND $rows AS row {found} CREATE (a)-[r:{kind}]->(b) SET r = row[2]", rows=rows)
