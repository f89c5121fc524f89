// Who could read personal data: now, or at an instant
// :param {tag: 'pii', at: null}
WITH datetime(coalesce($at, '9999-12-31')) AS at
MATCH (:Tag {key: $tag})<-[tagged:TAGGED WHERE tagged.validFrom <= at < tagged.validTo]-(origin:Field)
WITH at, origin, [(origin)-[:PART_OF]->()<-[:PART_OF]-(sibling) | sibling.name] AS siblings
// A tag passes down direct edges that do not mask, and to a field's other names, its struct and its parts.
MATCH (origin)((here)-[e:FLOWS_TO|RENAMED_TO|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF
     OR e:PART_OF AND (here = startNode(e) OR NOT startNode(e).name IN siblings)
     OR here = startNode(e) AND e.validFrom <= at < e.validTo AND (e:RENAMED_TO OR e.direct AND NOT e.masking))*(copy)
WITH DISTINCT at, origin, copy
MATCH graph = (role:Role)-[sees:SEES|SAW]->(copy)<-[:HAS_FIELD]-(owner:Dataset)
WHERE sees.validFrom <= at < sees.validTo AND sees.visibility = 'VISIBLE'
RETURN role.name AS role, owner.name AS dataset, copy.name AS field,
       collect(DISTINCT origin.dataset + '.' + origin.name) AS origins, graph
ORDER BY role, dataset, field
