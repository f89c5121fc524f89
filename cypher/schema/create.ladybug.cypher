// The same model as on Neo4j, as tables.
CREATE NODE TABLE IF NOT EXISTS Dataset(lineageId STRING PRIMARY KEY, namespace STRING, name STRING, fullName STRING,
  searchName STRING, type STRING, subType STRING, description STRING, firstSeen TIMESTAMP, lastSeen TIMESTAMP,
  annotatedAt TIMESTAMP, preferred BOOL, ignoresCase BOOL, renamed BOOL, caseCollisions STRING[], flatFields STRING[],
  lineageGroup STRING, tableName STRING, sortKey STRING, lineageTouched INT64, lineageChanged INT64);
CREATE NODE TABLE IF NOT EXISTS Field(lineageId STRING PRIMARY KEY, datasetId STRING, namespace STRING, dataset STRING,
  name STRING, searchName STRING, type STRING, description STRING, firstSeen TIMESTAMP, lastSeen TIMESTAMP);
CREATE NODE TABLE IF NOT EXISTS Job(lineageId STRING PRIMARY KEY, namespace STRING, name STRING, fullName STRING,
  searchName STRING, description STRING, sql STRING, firstSeen TIMESTAMP, lastSeen TIMESTAMP, sortKey STRING);
CREATE NODE TABLE IF NOT EXISTS Run(lineageId STRING PRIMARY KEY, runId STRING, job STRING, state STRING, startedAt INT64,
  endedAt INT64, startTime TIMESTAMP, endTime TIMESTAMP, subject STRING, roles STRING[], approximate BOOL, error STRING,
  problems STRING[], parentKey STRING, parentJob STRING, parentRunId STRING, rootJob STRING, rootRunId STRING,
  stackTrace STRING, failedAt INT64, failedStartedAt INT64, nominalStartTime TIMESTAMP, nominalEndTime TIMESTAMP,
  lineageClaims STRING, lineageTemplate STRING,
  receivedAt TIMESTAMP, sender STRING, late BOOL, eventId STRING);
CREATE NODE TABLE IF NOT EXISTS GrantEvent(lineageId STRING PRIMARY KEY, eventTime TIMESTAMP, roles STRING[],
  receivedAt TIMESTAMP, sender STRING, late BOOL, eventId STRING);
CREATE NODE TABLE IF NOT EXISTS Mapping(lineageId STRING PRIMARY KEY, name STRING, job STRING, outputId STRING,
  inputIds STRING[], hasInputs BOOL, defined BOOL, effect STRING, renamedFrom STRING, approximate BOOL, inferred BOOL,
  sourceIds STRING[], addsUp BOOL,
  statesFields BOOL, hasOperations BOOL, targets STRING[], columns STRING[], fields STRING[], inForce INT64[], sql STRING,
  startTime TIMESTAMP, statedTime TIMESTAMP, endTime TIMESTAMP, openSince TIMESTAMP, longestRun INT64, writable BOOL,
  unread STRING);
CREATE NODE TABLE IF NOT EXISTS Source(lineageId STRING PRIMARY KEY, namespace STRING, name STRING, uri STRING, kind STRING,
  firstSeen TIMESTAMP, declared BOOL, firstDeclared TIMESTAMP, attached BOOL);
CREATE NODE TABLE IF NOT EXISTS Schema(lineageId STRING PRIMARY KEY, name STRING);
CREATE NODE TABLE IF NOT EXISTS Role(lineageId STRING PRIMARY KEY, name STRING);
CREATE NODE TABLE IF NOT EXISTS Owner(lineageId STRING PRIMARY KEY, name STRING);
CREATE NODE TABLE IF NOT EXISTS State(lineageId STRING PRIMARY KEY, name STRING);
CREATE NODE TABLE IF NOT EXISTS Tag(lineageId STRING PRIMARY KEY, key STRING);
CREATE NODE TABLE IF NOT EXISTS Property(lineageId STRING PRIMARY KEY, key STRING);
CREATE NODE TABLE IF NOT EXISTS Facet(lineageId STRING PRIMARY KEY, json STRING);
CREATE NODE TABLE IF NOT EXISTS Assertion(lineageId STRING PRIMARY KEY, name STRING, kind STRING, `column` STRING);
CREATE NODE TABLE IF NOT EXISTS RunTag(lineageId STRING PRIMARY KEY, key STRING, value STRING, source STRING, searchText STRING);
CREATE NODE TABLE IF NOT EXISTS LineageClaims(lineageId STRING PRIMARY KEY, json STRING);
CREATE NODE TABLE IF NOT EXISTS LineageDocument(lineageId STRING PRIMARY KEY, json STRING);
CREATE NODE TABLE IF NOT EXISTS LineagePage(lineageId STRING PRIMARY KEY, timeline STRING, since INT64, until INT64,
  state STRING, entries STRING, changes STRING);
CREATE NODE TABLE IF NOT EXISTS LineageMeta(lineageId STRING PRIMARY KEY, format INT64, version INT64, token STRING);
CREATE NODE TABLE IF NOT EXISTS LineageCheckpoint(lineageId STRING PRIMARY KEY, position INT64, digest STRING);
CREATE NODE TABLE IF NOT EXISTS LineageRecovery(lineageId STRING PRIMARY KEY, json STRING);
CREATE NODE TABLE IF NOT EXISTS LineageRetraction(lineageId STRING PRIMARY KEY, json STRING);
CREATE REL TABLE IF NOT EXISTS ABOUT(FROM GrantEvent TO Dataset);
CREATE REL TABLE IF NOT EXISTS HOSTS(FROM Source TO Dataset);
CREATE REL TABLE IF NOT EXISTS HAS_FIELD(FROM Dataset TO Field);
CREATE REL TABLE IF NOT EXISTS PART_OF(FROM Field TO Field);
CREATE REL TABLE IF NOT EXISTS SAME_AS(FROM Dataset TO Dataset);
CREATE REL TABLE IF NOT EXISTS DISTINCT_FROM(FROM Dataset TO Dataset);
CREATE REL TABLE IF NOT EXISTS ALIAS_OF(FROM Field TO Field);
CREATE REL TABLE IF NOT EXISTS HAS_COLUMN(FROM Schema TO Field, position INT64, type STRING, description STRING);
CREATE REL TABLE IF NOT EXISTS HAS_FACET(FROM Dataset TO Facet, FROM Job TO Facet, FROM Run TO Facet, FROM Mapping TO Facet,
  name STRING);
CREATE REL TABLE IF NOT EXISTS OWNED_BY(FROM Dataset TO Owner, FROM Job TO Owner);
CREATE REL TABLE IF NOT EXISTS CHILD_OF(FROM Job TO Job, FROM Run TO Run);
CREATE REL TABLE IF NOT EXISTS HAS_INPUT(FROM Job TO Dataset);
CREATE REL TABLE IF NOT EXISTS HAS_OUTPUT(FROM Job TO Dataset);
CREATE REL TABLE IF NOT EXISTS DECLARES(FROM Job TO Mapping);
CREATE REL TABLE IF NOT EXISTS WRITES(FROM Mapping TO Dataset);
CREATE REL TABLE IF NOT EXISTS REFERENCES(FROM Mapping TO Field);
CREATE REL TABLE IF NOT EXISTS OF(FROM Run TO Job);
CREATE REL TABLE IF NOT EXISTS READ_FROM(FROM Run TO Dataset, rows INT64, bytes INT64, partition STRING,
  lineageWeight STRING, lineagePartitionWeight STRING);
CREATE REL TABLE IF NOT EXISTS WROTE_TO(FROM Run TO Dataset, rows INT64, bytes INT64, partition STRING,
  lineageWeight STRING, lineagePartitionWeight STRING);
CREATE REL TABLE IF NOT EXISTS REPORTED(FROM Run TO Facet, name STRING, dataset STRING, output BOOL, hasFailure BOOL,
  lineageSlot INT64, lineageStamp INT64);
CREATE REL TABLE IF NOT EXISTS ASSERTED(FROM Run TO Assertion, success BOOL, severity STRING, expected STRING, actual STRING,
  reportedAt INT64, failedAt INT64);
CREATE REL TABLE IF NOT EXISTS CHECKS(FROM Assertion TO Dataset);
CREATE REL TABLE IF NOT EXISTS HAS_TAG(FROM Run TO RunTag);
CREATE REL TABLE IF NOT EXISTS APPLIED(FROM Run TO Mapping, mapping STRING, startedAt INT64, statedAt INT64, endedAt INT64,
  startTime TIMESTAMP, endTime TIMESTAMP, open BOOL, sqlFacet STRING);
CREATE REL TABLE IF NOT EXISTS FLOWS_TO(FROM Field TO Field, mapping STRING, job STRING, validFrom TIMESTAMP,
  validTo TIMESTAMP, current BOOL, direct BOOL, masking BOOL, kinds STRING[], descriptions STRING[], approximate BOOL,
  inferred BOOL, routes STRING);
CREATE REL TABLE IF NOT EXISTS AFFECTS(FROM Field TO Dataset, mapping STRING, job STRING, validFrom TIMESTAMP,
  validTo TIMESTAMP, current BOOL, direct BOOL, masking BOOL, kinds STRING[], descriptions STRING[], approximate BOOL,
  inferred BOOL, routes STRING);
CREATE REL TABLE IF NOT EXISTS RENAMED_TO(FROM Field TO Field, mapping STRING, validFrom TIMESTAMP, validTo TIMESTAMP,
  current BOOL);
CREATE REL TABLE IF NOT EXISTS FEEDS(FROM Dataset TO Dataset, mapping STRING, job STRING, validFrom TIMESTAMP,
  validTo TIMESTAMP, current BOOL);
CREATE REL TABLE IF NOT EXISTS IN_FORCE(FROM Mapping TO Dataset, part STRING, lineageGroup STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS HAS_SCHEMA(FROM Dataset TO Schema,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS HAS_STATE(FROM Dataset TO State, FROM Source TO State, uri STRING, kind STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS TAGGED(FROM Dataset TO Tag, FROM Field TO Tag, FROM Job TO Tag, value STRING, source STRING,
  annotated BOOL, searchText STRING, searchTag STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS HAS_PROPERTY(FROM Field TO Property, FROM Dataset TO Property, json STRING, searchText STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS GRANTED(FROM Role TO Dataset, capabilities STRING[], rowFiltered BOOL, visible STRING[],
  masked STRING[], hidden STRING[], since INT64, until INT64, current BOOL,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS SEES(FROM Role TO Field, visibility STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
CREATE REL TABLE IF NOT EXISTS SAW(FROM Role TO Field, visibility STRING,
  validFrom TIMESTAMP, validTo TIMESTAMP, lineageTimeline STRING, lineageFact STRING);
