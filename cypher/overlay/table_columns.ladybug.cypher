// The name and type of each property of a label or a relationship type.
CALL table_info('<0>') RETURN name, type
