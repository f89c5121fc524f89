"""Compression against shared content. Events of one job are nearly alike, so each is stored as a difference."""

import zstandard

from graph_lineage.util.codec import LEVEL, Codec

_CONTEXT_BYTES = 100_000
_alone = Codec()


def compress(body: bytes) -> bytes:
    return _alone.compressor.compress(body)


def decompress(packed: bytes) -> bytes:
    return _alone.decompressor.decompress(packed)


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


class Packer:
    """Compresses against a base: an earlier event. Safe to share between threads."""

    def __init__(self, base: bytes) -> None:
        self.bytes_in_memory = 2 * len(base) + 3 * _CONTEXT_BYTES
        self._idle: list[zstandard.ZstdCompressor] = []
        self._used = False
        self._dictionary = _dictionary(base)
        self._dictionary.precompute_compress(level=LEVEL)

    def pack(self, body: bytes) -> bytes:
        try:
            compressor = self._idle.pop()
        except IndexError:
            compressor = zstandard.ZstdCompressor(level=LEVEL, dict_data=self._dictionary)
        packed = compressor.compress(body)
        # Making a context takes three times as long as using it. But most bases are dropped after one use.
        if self._used and not self._idle and compressor.memory_size() <= 3 * _CONTEXT_BYTES:
            self._idle.append(compressor)
        self._used = True
        return packed


class Unpacker:
    """For one thread at a time."""

    def __init__(self, base: bytes) -> None:
        self.bytes_in_memory = len(base) + 2 * _CONTEXT_BYTES
        self.unpack = zstandard.ZstdDecompressor(dict_data=_dictionary(base)).decompress
