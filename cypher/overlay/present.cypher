// Which of these ids are nodes of one label.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
RETURN id
