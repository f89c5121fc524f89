from contextlib import closing

from graph_lineage.journal.opening import open_existing
from tests.ops.helpers import run
from tests.support import events as ol
from tests.support.servers import WEBHOOK


def test_the_webhook_and_the_mutations_record_the_name_of_the_key(serve_process):
    server = serve_process()
    assert server.post(WEBHOOK, ol.write("load", "b", {"x": "a.x"}, at=0)).status_code == 201
    keys = {}
    for name, scope in (("spark", "ingest"), ("steward", "admin")):
        made = run("keys", "create", "--scope", scope, "--name", name, "--data-dir", server.data_dir)
        keys[name] = {"Authorization": f"Bearer {made.stdout.strip()}"}
    server.post(WEBHOOK, ol.write("load", "b", {"x": "a.x"}, at=1), **keys["spark"])
    server.post(f"{WEBHOOK}/batch", [ol.write("load", "b", {"x": "a.x"}, at=2)], **keys["spark"])
    server.http.headers.update(keys["steward"])
    server.query(
        'mutation { annotateField(field: {namespace: "db", dataset: "b", field: "x"}, addTags: ["pii"]) { name } }'
    )
    with closing(open_existing(server.data_dir)) as journal:
        assert [entry.sender for entry in journal.entries()] == ["", "spark", "spark", "steward"]
