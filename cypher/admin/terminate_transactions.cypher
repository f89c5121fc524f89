// Frees their locks, and makes their commits fail.
TERMINATE TRANSACTIONS $ids
