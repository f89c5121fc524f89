"""The rules of validity: which mappings, schemas, tags and grants are in force after each instant."""

from enum import StrEnum


class Kind:
    """What a statement says. Where two have one stamp, the later word in the alphabet wins."""

    ARRIVED = "ARRIVED"
    ATTACHED = "ATTACHED"
    DEFINED = "DEFINED"
    DETACHED = "DETACHED"
    DROP = "DROP"
    LISTED = "LISTED"
    """A schema that may leave fields out."""
    RAN = "RAN"
    RENAMED_AWAY = "RENAMED_AWAY"
    REPLACED = "REPLACED"
    TRUNCATE = "TRUNCATE"
    WRITTEN = "WRITTEN"


class Flag:
    FIELDS = "fields"
    INPUTS = "inputs"
    OPEN = "open"
    """Its run goes on."""
    BARE = "bare"
    """A write with neither inputs nor lineage."""
    UNCONFIRMED = "unconfirmed"
    """A rename that gives field edges only once a definition confirms it."""
    SNAPSHOT = "snapshot"
    """The producer leaves the tags facet out when no tag remains."""
    DELETED = "deleted"
    PLAIN_TAGS = "tags"
    ROLE_TAGS = "role tags"


class Condition(StrEnum):
    """What a dataset or a source can be for a time."""

    ATTACHED = "ATTACHED"
    DROPPED = "DROPPED"
    EMPTIED = "EMPTIED"
    """From a DROP or a TRUNCATE to the next write, which may be at the same instant."""
    GOVERNED = "GOVERNED"
