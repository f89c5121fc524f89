// Neo4j's names for conversions, so that both engines can run the same statements. They cannot take a parameter.
CREATE MACRO datetime(text) AS CAST(text AS TIMESTAMP);
CREATE MACRO toString(given) AS CAST(given AS STRING);
CREATE MACRO toInteger(given) AS CAST(given AS INT64);
