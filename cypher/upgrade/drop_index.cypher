// The current schema makes it again if it still wants it, perhaps on other properties.
DROP INDEX $name IF EXISTS
