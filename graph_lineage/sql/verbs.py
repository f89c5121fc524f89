"""The words that statements start with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHANGES = _words("insert update delete merge")

RESERVED = (
    CHANGES
    | {"update statistics"}
    | _words(
        """alter begin break bulk checkpoint close commit continue create dbcc deallocate declare deny drop exec execute
    fetch goto grant if open print raiserror return revoke rollback save select set throw truncate use waitfor while
    with"""
    )
)
"""In T-SQL no column has one of these names, unless it is quoted."""

WRITE_NO_VALUE = _words(
    """abort add alter analyse analyze assert attach audit begin break bt cache cancel check checkpoint clear close
    cluster collect comment commit compute continue create database dbcc deallocate deny desc describe detach disable
    discard drop enable et exit explain fetch flush force fsck get goto grant help install invalidate iterate kill leave
    list listen load lock ls move msck notify null open optimize pragma print put quit raise raiserror recover refresh
    reindex release remove rename reorg repair reset resignal return revoke rm rollback save savepoint set show signal
    start system throw truncate uncache undrop unlock unset use vacuum waitfor"""
)
"""But for the forms of them that are looked for first, such as CREATE TABLE AS and LOAD DATA."""
