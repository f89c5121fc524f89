"""The parts of the writer. They read the graph as it was before the batch, and queue rows that are written last."""
