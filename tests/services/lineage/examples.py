"""Examples that share one batch: on a small graph, Neo4j plans its statements again after each."""


def check_examples(server, *examples):
    """Each is a generator: it yields its events once, and then asks about them. No two name the same dataset."""
    running = [example(server) for example in examples]
    server.send([event for each in running for event in next(each)])
    for each in running:
        assert next(each, None) is None
