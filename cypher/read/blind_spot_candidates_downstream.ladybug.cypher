// All of them: a read is no round trip here, so nothing is gained by sifting them first.
UNWIND $ids AS id
RETURN id
