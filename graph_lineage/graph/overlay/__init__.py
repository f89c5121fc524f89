"""The graph as it would be after some events. The stored graph is only read.

The ordinary writer writes to a scratch graph in memory (`scratch`), into which each dataset and job is copied when the
writer first asks for it (`copies`). A read then takes its rows from both graphs (`reads`).
"""
