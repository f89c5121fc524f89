"""Short forms of what an event was translated into."""

from graph_lineage.model.lineage import Authority, Lineage


def lineages(facts):
    return {each.name.name: each.lineage and Lineage.decode(each.lineage.document.content) for each in facts.outputs}


def edges(facts):
    """Each edge into a column as `table.column > output.column`, with `?` after it if it is inferred."""
    return {
        f"{flow.dataset.name}.{flow.field} > {output}.{flow.target}"
        + ("?" if flow.inferred or lineage.authority is Authority.INFERRED else "")
        for output, lineage in lineages(facts).items()
        for flow in (lineage.flows if lineage else ())
        if flow.target
    }


def fed_by(facts):
    """The datasets that feed each output, or None where the event leaves that open."""
    return {
        output: {name.name for name in lineage.inputs} if lineage and lineage.inputs is not None else None
        for output, lineage in lineages(facts).items()
    }
