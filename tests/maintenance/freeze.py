"""Makes the frozen data folder of the graph's current format: `python -m tests.maintenance.freeze`.

Run it once for each new format. A folder that a release has shipped is never made again.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from graph_lineage.api.auth.key_file import KEY_FILE_NAME, KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.graph.meta import FORMAT_VERSION
from graph_lineage.ingest.unreadable import envelope
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings
from tests.support import events as ol

SHOP = Path(__file__).parent.parent / "support" / "governed-shop.ndjson"
REPORTED = {
    "dataQualityMetrics": ol.facet(rowCount=3),
    "dataQualityAssertions": ol.facet(assertions=[{"assertion": "unique", "column": "x", "success": True}]),
}
MORE = [
    *(
        ol.run_event("check", run=f"check{hour}", at=hour, inputs=[ol.dataset("b") | {"inputFacets": REPORTED}])
        for hour in (2, 3)
    ),
    ol.write("load", "b", {"x": "a.x"}, keys=["a.k"], fields=["x"], symlinks=["alias"], run="first", at=1),
    ol.write("load", "b", {"x": "a.y"}, fields=["x"], run="second", at=5),
    ol.write("load", "b", {"x": "a.z"}, state="FAIL", run="failed", at=9),
    ol.define("view", {"x": "b.x"}, fields=["x", "y"], tags=ol.grant("reader", masked=["x"]), at=2),
]


def _anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname, entry.mtime = 0, 0, "", "", 0
    return entry


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Service(Settings(data_dir=folder)) as service:
            service.ingest([*map(json.loads, SHOP.read_bytes().splitlines()), *MORE])
            service.accept([envelope(b"not JSON", "a queue")]).result()
            assert service.catch_up(None)
        KeyFile(folder / KEY_FILE_NAME).create([Scope.READ], "dashboard")
        with tarfile.open(target, "x:gz") as archive:
            for file in sorted(folder.iterdir()):
                archive.add(file, file.name, filter=_anonymous)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name(f"format-{FORMAT_VERSION}.tar.gz"))
