"""Compression contexts that are kept: making one takes longer than compressing a small event."""

import threading

import zstandard

LEVEL = 1


class Codec(threading.local):
    """Each thread gets its own pair, as a context cannot be shared."""

    def __init__(self, dictionary: zstandard.ZstdCompressionDict | None = None) -> None:
        self.compressor = zstandard.ZstdCompressor(level=LEVEL, dict_data=dictionary)
        self.decompressor = zstandard.ZstdDecompressor(dict_data=dictionary)
