"""Records and documents are stored compressed."""

import zstandard

from graph_lineage.model.codec import Codec

# Part of the stored format: text that most records hold. Changing it needs a new format version.
_COMMON_TEXT = (
    rb'{"definitions":{},"drops":[],"facets":{"columnLineage":["dataSource":["datasetType":["documentation":['
    rb'"outputStatistics":["ownership":["schema":["symlinks":["tags":["jobType":["sql":[,"fields":[[[,"first_seen":'
    rb',"governed":false,"ignores_case":false,"last_defined":-62135596800000001,"last_seen":,"links":{"inputs":['
    rb'"outputs":["mappings":{",false,["],true,true,"","","",false,false],[,253402300800000000],true,true]},"name":"'
    rb'","namespace":"","preferred":false,"run_schemas":{""nominalTime":["parent":["root":["access":["lifecycle":['
    rb'"{\"_producer\":\"https://github.com/OpenLineage/OpenLineage/tree/1.0/integration/spark\",\"_schemaURL\":'
    rb"\"https://openlineage.io/spec/facets/1-0-0/ParentRunFacet.json#/$defs/ParentRunFacet\",\"job\":{\"name\":\""
    rb"\",\"namespace\":\"\"},\"run\":{\"runId\":\"NominalTimeRunFacet.json#/$defs/NominalTimeRunFacet\","
    rb"\"nominalEndTime\":\"\",\"nominalStartTime\":\"T00:00:00Z\"}DatasetFacet.json#/$defs/2-0-2/OpenLineage.json"
)
_DICTIONARY = zstandard.ZstdCompressionDict(_COMMON_TEXT, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


_codec = Codec(_DICTIONARY)


def pack(content: bytes) -> bytes:
    return _codec.compressor.compress(content)


def unpack(packed: bytes) -> bytes:
    return _codec.decompressor.decompress(packed)
