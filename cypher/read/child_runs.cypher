// The runs that name each of these as their parent, which need not have sent an event.
UNWIND $ids AS id
MATCH (child:Run {parentKey: id})
RETURN id, child.startedAt, child.lineageId, child.state
