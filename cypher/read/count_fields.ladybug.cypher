// How many fields there are.
MATCH (field:Field)
RETURN count(*)
