import orjson

from bench.recordings import CORPUS_VARIABLE, Recording, find_recordings
from tests.support import questions as ask


def test_each_hour_has_new_runs_of_the_same_jobs(corpus, embedded_server, monkeypatch):
    monkeypatch.setenv(CORPUS_VARIABLE, str(corpus))
    recordings, counts = [Recording(file) for file in find_recordings()], []
    for hour in range(2):
        embedded_server.send(orjson.loads(event) for each in recordings for event in each.at_hour(hour).events)
        counts.append(embedded_server.query("{ runs { totalCount } jobs { totalCount } datasets { totalCount } }"))
    first, second = ({name: page["totalCount"] for name, page in each.items()} for each in counts)
    assert second == first | {"runs": 2 * first["runs"]}
    runs = ask.runs(embedded_server, "startedAt facets")
    assert {run["startedAt"][:13] for run in runs} == {"2015-01-01T00", "2015-01-01T01"}
    applications = [it["applicationId"] for run in runs if (it := run["facets"].get("spark_applicationDetails"))]
    assert len(set(applications)) == len(applications) == 6


def test_without_the_corpus_there_are_none(tmp_path, monkeypatch):
    monkeypatch.setenv(CORPUS_VARIABLE, str(tmp_path))
    assert find_recordings() == []
