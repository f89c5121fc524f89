// Input and output facets that a later event of their run has replaced, or whose run has failed.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[link:REPORTED]->(:Facet)
WHERE link.dataset = row.dataset AND link.output = row.output AND link.name = row.name
DELETE link
