"""A run's tags: those of its latest `tags` facet. Runs with the same tag share its node."""

from collections.abc import Collection

from graph_lineage.graph.write.facets import search_text
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.merging import claimed
from graph_lineage.model.names import identity
from graph_lineage.model.runs import RunClaims


def save_run_tags(space: Workspace, runs: dict[str, list[EventFacts]], stored: dict[str, RunClaims]) -> None:
    old = {key: claimed(each.facets, "tags") for key, each in stored.items()}
    new = {key: claimed(space.runs.get(key, RunClaims).facets, "tags") for key in runs}
    changed = [key for key in runs if new[key] != old.get(key)]
    delete_run_tags(space, [key for key in changed if old.get(key)])
    for key in changed:
        tagged = (each.run for each in runs[key] if each.run and "tags" in each.run.facets)
        winner = next(each for each in tagged if each.facets["tags"].id == new[key])
        for tag in {each._replace(field="") for each in winner.tags}:
            tag_id = identity("run tag", *tag)
            texts = {"value": tag.value or None, "source": tag.source or None, "searchText": search_text(tag.label)}
            space.queue_once("merge_run_tags", tag_id, key=tag.key, **texts)
            space.queue("link_run_tags", id=key, tag=tag_id)


def delete_run_tags(space: Workspace, runs: Collection[str]) -> None:
    for (tag_id,) in space.execute("write/unlink_run_tags", ids=list(runs)):
        space.queue_once("delete_unused_run_tags", tag_id)
