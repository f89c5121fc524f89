// The current schema makes it again if it still wants it.
DROP CONSTRAINT $name IF EXISTS
