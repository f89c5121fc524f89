// A table's schema history
// :param {namespace: 'postgres://shop-db:5432', dataset: 'shop.public.customers'}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH (named)-[held:HAS_SCHEMA WHERE held.validFrom < held.validTo]->(version:Schema)
WITH held, COLLECT {
  MATCH (version)-[column:HAS_COLUMN]->(field)
  RETURN field.name + coalesce(' ' + column.type, '') ORDER BY column.position
} AS columns
ORDER BY held.validFrom
WITH collect({held: held, columns: columns}) AS versions
UNWIND range(0, size(versions) - 1) AS n
WITH versions[n] AS this, CASE WHEN n > 0 THEN versions[n - 1].columns ELSE [] END AS before
RETURN this.held.validFrom AS validFrom, this.held.validTo AS validTo,
       [column IN this.columns WHERE NOT column IN before] AS added,
       [column IN before WHERE NOT column IN this.columns] AS removed,
       this.columns AS columns
ORDER BY validFrom
