-- Scripts as warehouses run them, with model-labelled direct edges. Each starts with a line of the form
-- `-- name | dialect | source.column > [table.]column, ...`. The schemas are in test_warehouse_scripts.py.

-- scripting procedure | snowflake | orders.id > a, orders.amount > b
CREATE OR REPLACE PROCEDURE load_t(since DATE) RETURNS VARCHAR LANGUAGE SQL EXECUTE AS CALLER AS
$$
DECLARE
  n INTEGER DEFAULT 0;
BEGIN
  CREATE OR REPLACE TEMPORARY TABLE work AS SELECT id, amount FROM orders WHERE day >= :since;
  SELECT COUNT(*) INTO :n FROM work;
  IF (n > 0) THEN
    INSERT INTO t (a, b) SELECT id, amount FROM work;
  ELSE
    RETURN 'nothing';
  END IF;
  RETURN 'done';
EXCEPTION
  WHEN OTHER THEN
    ROLLBACK;
    RAISE;
END;
$$;
CALL load_t('2026-01-01');

-- execute immediate block | snowflake | orders.amount > a
EXECUTE IMMEDIATE $$
BEGIN
  LET top NUMBER := (SELECT MAX(amount) FROM orders);
  INSERT INTO t (a) VALUES (:top);
END;
$$;

-- cursor loop | snowflake | customers.email > b
DECLARE
  c1 CURSOR FOR SELECT cid, email FROM customers;
  mail VARCHAR;
BEGIN
  FOR rec IN c1 DO
    mail := rec.email;
    INSERT INTO t (b) VALUES (:mail);
  END FOR;
END;

-- identifier | snowflake | orders.amount > a
SET target = 't';
INSERT INTO IDENTIFIER($target) (a) SELECT amount FROM IDENTIFIER('orders');

-- like, fill and swap | snowflake | orders.id > a, orders.amount > b, orders.status > c
CREATE OR REPLACE TRANSIENT TABLE t_next LIKE t COPY GRANTS;
INSERT INTO t_next SELECT id, amount, status FROM orders;
ALTER TABLE IF EXISTS t_next SWAP WITH t;
DROP TABLE t_next;

-- insert first | snowflake | orders.id > a, orders.amount > b, orders.id > u.x
INSERT OVERWRITE FIRST
  WHEN amount > 100 THEN INTO t (a, b) VALUES (id, amount)
  ELSE INTO u (x) VALUES (id)
SELECT id, amount FROM orders;

-- secure view | snowflake | customers.cid > a, customers.email > b
CREATE OR REPLACE SECURE VIEW t (a COMMENT 'key', b WITH MASKING POLICY mask_email) COPY GRANTS COMMENT = 'as of today'
AS SELECT cid, email FROM customers;

-- task with a merge | snowflake | orders.amount > b, orders.id > a
CREATE OR REPLACE TASK refresh WAREHOUSE = etl AFTER first_task WHEN SYSTEM$STREAM_HAS_DATA('s') AS
MERGE INTO t USING orders o ON t.a = o.id
WHEN MATCHED AND o.status = 'x' THEN DELETE
WHEN MATCHED THEN UPDATE SET b = o.amount
WHEN NOT MATCHED THEN INSERT (a, b) VALUES (o.id, o.amount);

-- unload | snowflake | customers.email > email
COPY INTO 's3://exports/customers/' FROM (SELECT email FROM customers) FILE_FORMAT = (TYPE = CSV) HEADER = TRUE;

-- clone in the past | snowflake | sales.id > id, sales.jan > jan, sales.feb > feb
CREATE OR REPLACE TABLE t CLONE sales AT (TIMESTAMP => '2026-01-01'::timestamp);

-- transaction with a handler | bigquery | orders.id > a, orders.amount > b
BEGIN
  DECLARE cutoff DATE DEFAULT (SELECT MAX(day) FROM orders);
  BEGIN TRANSACTION;
  DELETE FROM t WHERE TRUE;
  INSERT t (a, b) SELECT id, amount FROM orders WHERE day = cutoff;
  COMMIT TRANSACTION;
EXCEPTION WHEN ERROR THEN
  SELECT @@error.message;
  ROLLBACK TRANSACTION;
END;

-- several variables | bigquery | orders.amount > a, orders.day > b
DECLARE total, latest STRING;
SET (total, latest) = (SELECT AS STRUCT SUM(amount), MAX(day) FROM orders);
INSERT INTO t (a, b) VALUES (total, latest);

-- for in | bigquery | customers.name > a
FOR r IN (SELECT name, region FROM customers) DO
  IF r.region = 'EU' THEN
    INSERT INTO t (a) VALUES (r.name);
  ELSEIF r.region IS NULL THEN
    CONTINUE;
  END IF;
END FOR;

-- while | bigquery | orders.amount > a
DECLARE d DATE DEFAULT '2026-01-01';
days: WHILE d < CURRENT_DATE() DO
  INSERT INTO t (a) SELECT amount FROM orders WHERE day = d;
  SET d = DATE_ADD(d, INTERVAL 1 DAY);
END WHILE days;

-- procedure with options | bigquery | customers.email > c
CREATE OR REPLACE PROCEDURE ds.fill(IN wanted STRING, OUT n INT64) OPTIONS (strict_mode = false)
BEGIN
  UPDATE t SET c = s.email FROM customers s WHERE s.cid = t.a AND s.region = wanted;
  SET n = @@row_count;
END;

-- execute immediate | bigquery | orders.amount > a
EXECUTE IMMEDIATE """INSERT INTO t (a) SELECT amount FROM orders WHERE day = @d""" USING CURRENT_DATE() AS d;

-- insert row by position | bigquery | sales.id > a, sales.jan > b, sales.feb > c
MERGE t USING sales ON FALSE
WHEN NOT MATCHED BY SOURCE AND a > 5 THEN DELETE
WHEN NOT MATCHED THEN INSERT ROW;

-- typed columns | bigquery | orders.id > k, orders.amount > v
CREATE TABLE IF NOT EXISTS t (k INT64 NOT NULL OPTIONS (description = 'key'), v STRUCT<p INT64, q STRING>)
PARTITION BY RANGE_BUCKET(k, GENERATE_ARRAY(0, 100, 10)) AS (SELECT id, amount FROM orders);

-- copy | bigquery | sales.id > id, sales.jan > jan, sales.feb > feb
CREATE OR REPLACE TABLE t COPY sales OPTIONS (description = 'backup');

-- function | postgres | orders.id > a, orders.amount > b
CREATE OR REPLACE FUNCTION etl.load(p_day date) RETURNS void AS $body$
DECLARE
  r record;
  n int := 0;
BEGIN
  FOR r IN SELECT id, amount FROM orders WHERE day = p_day ORDER BY id LOOP
    INSERT INTO t (a, b) VALUES (r.id, r.amount * 2);
    n := n + 1;
  END LOOP;
  RAISE NOTICE 'loaded %', n;
END;
$body$ LANGUAGE plpgsql;
SELECT etl.load(current_date);

-- select into a variable | postgres | customers.email > a
DO $$
DECLARE v_mail customers.email%TYPE;
BEGIN
  SELECT email INTO STRICT v_mail FROM customers WHERE cid = 1;
  IF NOT FOUND THEN RETURN; END IF;
  UPDATE t SET a = lower(v_mail);
END $$;

-- execute | postgres | orders.amount > a
DO LANGUAGE plpgsql $$ BEGIN
  EXECUTE 'INSERT INTO t (a) ' || 'SELECT amount FROM orders WHERE id > $1' USING 5;
EXCEPTION WHEN unique_violation THEN NULL;
END $$;

-- move rows | postgres | sales.id > a, sales.jan > b, sales.feb > c
WITH moved AS (DELETE FROM sales WHERE id < 100 RETURNING *) INSERT INTO t SELECT * FROM moved;

-- upsert with CTEs | postgres | orders.amount > b, orders.id > a
WITH src AS (SELECT id, amount FROM orders),
     upd AS (UPDATE t SET b = src.amount FROM src WHERE t.a = src.id RETURNING t.a)
INSERT INTO t (a, b) SELECT id, amount FROM src WHERE id NOT IN (SELECT a FROM upd);

-- upsert with an alias | postgres | orders.id > a, orders.amount > b, t.b > b
INSERT INTO t AS old_row (a, b) OVERRIDING SYSTEM VALUE SELECT id, amount FROM orders
ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET b = old_row.b + EXCLUDED.b WHERE old_row.c IS NULL RETURNING a;

-- like including all | postgres | orders.id > a, orders.amount > b, orders.day > c
BEGIN ISOLATION LEVEL SERIALIZABLE;
SET LOCAL work_mem = '1GB';
CREATE UNLOGGED TABLE t_load (LIKE t INCLUDING ALL);
INSERT INTO t_load SELECT id, amount, day FROM orders;
CREATE INDEX ON t_load (a);
LOCK TABLE t IN ACCESS EXCLUSIVE MODE;
ALTER TABLE t RENAME TO t_old;
ALTER TABLE t_load RENAME TO t;
DROP TABLE t_old CASCADE;
COMMIT;
ANALYZE t;

-- materialized view | postgres | orders.amount > total
CREATE MATERIALIZED VIEW IF NOT EXISTS t WITH (fillfactor = 70) AS SELECT sum(amount) AS total FROM orders WITH NO DATA;

-- added column | postgres | orders.id > id, customers.email > mail
CREATE TEMP TABLE w ON COMMIT DROP AS SELECT id, cust_id FROM orders;
ALTER TABLE w ADD COLUMN mail text;
UPDATE w SET mail = c.email FROM customers c WHERE c.cid = w.cust_id;
ALTER TABLE w DROP COLUMN cust_id;
CREATE TABLE t AS TABLE w;

-- prepared | postgres | orders.amount > a
PREPARE load (int) AS INSERT INTO t (a) SELECT amount FROM orders WHERE id = $1;
EXECUTE load(7);

-- merge | postgres | orders.id > a, orders.amount > b, orders.status > c
MERGE INTO t USING orders o ON o.id = t.a
WHEN MATCHED AND o.amount = 0 THEN DO NOTHING
WHEN MATCHED THEN UPDATE SET (b, c) = ROW(o.amount, o.status)
WHEN NOT MATCHED THEN INSERT VALUES (o.id, DEFAULT, NULL);

-- staging | redshift | orders.id > a, orders.amount > b, orders.day > c
CREATE TEMP TABLE stage (LIKE t);
INSERT INTO stage (SELECT id, amount, day FROM orders);
BEGIN TRANSACTION;
DELETE FROM t USING stage WHERE t.a = stage.a;
INSERT INTO t SELECT * FROM stage;
END TRANSACTION;
DROP TABLE stage;

-- append | redshift | orders.id > a
CREATE TABLE stage DISTSTYLE KEY DISTKEY (a) COMPOUND SORTKEY (a) AS SELECT id AS a FROM orders;
ALTER TABLE t APPEND FROM stage FILLTARGET;

-- unload | redshift | customers.name > name
UNLOAD ('SELECT name FROM customers WHERE region = ''EU''') TO 's3://bucket/out/' IAM_ROLE default PARQUET;

-- late binding view | redshift | orders.amount > a
CREATE OR REPLACE VIEW t AS SELECT amount AS a FROM orders WITH NO SCHEMA BINDING;

-- procedure | redshift | orders.amount > a
CREATE OR REPLACE PROCEDURE p(cutoff IN date) NONATOMIC AS $$
BEGIN
  SELECT amount INTO TEMP TABLE w FROM orders WHERE day > cutoff;
  INSERT INTO t (a) SELECT amount FROM w;
END;
$$ LANGUAGE plpgsql;

-- remove duplicates | redshift | sales.id > a, sales.jan > b, sales.feb > c
MERGE INTO t USING sales ON t.a = sales.id REMOVE DUPLICATES;

-- try and catch | tsql | orders.id > a, customers.email > b
CREATE OR ALTER PROCEDURE dbo.LoadT @Since DATE = NULL, @Rows AS INT OUTPUT
WITH EXECUTE AS OWNER
AS
SET NOCOUNT ON
SET XACT_ABORT ON
BEGIN TRY
  BEGIN TRAN
  IF OBJECT_ID('tempdb..#w') IS NOT NULL DROP TABLE #w
  CREATE TABLE #w (id INT PRIMARY KEY, mail NVARCHAR(200) NULL, INDEX ix (mail))
  INSERT #w (id) SELECT id FROM dbo.orders WITH (NOLOCK) WHERE day >= @Since
  UPDATE w SET mail = CASE WHEN c.region = 'x' THEN NULL ELSE c.email END FROM #w w JOIN dbo.customers c ON c.cid = w.id
  INSERT INTO dbo.t WITH (TABLOCK) (a, b) SELECT id, mail FROM #w
  SET @Rows = @@ROWCOUNT
  COMMIT TRAN
END TRY
BEGIN CATCH
  IF @@TRANCOUNT > 0 ROLLBACK TRAN;
  THROW
END CATCH
GO

-- table variable | tsql | orders.amount > b, orders.id > a
DECLARE @w TABLE (k INT, v MONEY), @n INT = 0
INSERT INTO @w SELECT id, amount FROM orders
;WITH c AS (SELECT k, v FROM @w)
INSERT INTO t (a, b) SELECT k, v FROM c OPTION (RECOMPILE)

-- cursor | tsql | customers.name > a, customers.email > b
DECLARE @name VARCHAR(50), @mail VARCHAR(50)
DECLARE cur CURSOR LOCAL FAST_FORWARD FOR SELECT name, email FROM customers
OPEN cur
FETCH NEXT FROM cur INTO @name, @mail
WHILE @@FETCH_STATUS = 0
BEGIN
  INSERT INTO t (a, b) VALUES (@name, @mail)
  FETCH NEXT FROM cur INTO @name, @mail
END
CLOSE cur
DEALLOCATE cur

-- select assigns | tsql | orders.amount > a, orders.day > b
DECLARE @total MONEY, @last DATE
SELECT @total = SUM(amount), @last = MAX(day) FROM orders
PRINT 'total ' + CAST(@total AS VARCHAR)
UPDATE t SET a = @total, b = @last

-- merge output | tsql | orders.amount > b, t.b > u.y, orders.id > u.x
MERGE INTO t AS d USING orders AS s ON d.a = s.id
WHEN MATCHED THEN UPDATE SET d.b = s.amount
OUTPUT s.id, deleted.b INTO dbo.u (x, y);

-- sp_executesql | tsql | orders.amount > a
DECLARE @sql NVARCHAR(MAX) = N'INSERT INTO t (a) SELECT amount FROM orders WHERE id > @min'
EXEC sys.sp_executesql @sql, N'@min INT', @min = 4

-- sp_rename | tsql | orders.amount > a
USE dw
GO
DROP TABLE IF EXISTS dbo.t_new
SELECT amount AS a INTO dbo.t_new FROM dbo.orders
EXEC sp_rename 'dbo.t', 't_old'
EXEC sp_rename 'dbo.t_new', 't'
GO

-- update through a CTE | tsql | orders.amount > b
WITH j AS (SELECT t.b AS old_b, o.amount FROM t JOIN orders o ON o.id = t.a)
UPDATE j SET old_b = amount

-- compound assignment | tsql | orders.amount > b, t.b > b
UPDATE TOP (1000) t SET b += o.amount FROM t INNER JOIN orders o ON o.id = t.a

-- if and else | tsql | orders.amount > a, sales.jan > a
IF DATEPART(day, GETDATE()) = 1
  SELECT amount AS v INTO ##w FROM orders
ELSE
  INSERT INTO ##w SELECT jan FROM sales
INSERT INTO t (a) SELECT v FROM ##w UNION ALL SELECT NULL

-- synapse | tsql | orders.amount > a
CREATE TABLE dbo.t_new WITH (DISTRIBUTION = HASH(a), CLUSTERED COLUMNSTORE INDEX) AS SELECT amount AS a FROM dbo.orders OPTION (LABEL = 'load');
RENAME OBJECT dbo.t TO t_old;
RENAME OBJECT dbo.t_new TO t;

-- trigger | tsql | orders.amount > a
CREATE TRIGGER trg ON dbo.orders AFTER INSERT, UPDATE AS
BEGIN
  INSERT INTO t (a) SELECT i.amount FROM inserted i
END

-- procedure | oracle | orders.id > a, orders.amount > b
CREATE OR REPLACE EDITIONABLE PROCEDURE load_t (p_day IN DATE DEFAULT SYSDATE) AUTHID CURRENT_USER IS
  CURSOR c_orders IS SELECT id, amount FROM orders WHERE day = p_day;
  v_count PLS_INTEGER := 0;
  e_bad EXCEPTION;
  PRAGMA AUTONOMOUS_TRANSACTION;
BEGIN
  EXECUTE IMMEDIATE 'TRUNCATE TABLE t';
  FOR r IN c_orders LOOP
    INSERT INTO t (a, b) VALUES (r.id, r.amount);
    v_count := v_count + 1;
  END LOOP;
  DBMS_OUTPUT.PUT_LINE('rows: ' || v_count);
  COMMIT;
EXCEPTION
  WHEN OTHERS THEN ROLLBACK; RAISE;
END load_t;
/

-- bulk collect | oracle | sales.id > a, sales.jan > b, sales.feb > c
DECLARE
  TYPE t_rows IS TABLE OF sales%ROWTYPE INDEX BY PLS_INTEGER;
  l_rows t_rows;
BEGIN
  SELECT * BULK COLLECT INTO l_rows FROM sales;
  FORALL i IN 1 .. l_rows.COUNT
    INSERT INTO t VALUES l_rows(i);
END;

-- fetch loop | oracle | customers.email > b
DECLARE
  CURSOR c IS SELECT * FROM customers;
  rec c%ROWTYPE;
BEGIN
  OPEN c;
  <<reading>>
  LOOP
    FETCH c INTO rec;
    EXIT reading WHEN c%NOTFOUND;
    UPDATE t SET b = rec.email WHERE a = rec.cid;
  END LOOP reading;
  CLOSE c;
END;

-- package | oracle | orders.amount > a
CREATE OR REPLACE PACKAGE BODY etl AS
  g_rate CONSTANT NUMBER := 1.2;
  FUNCTION gross (p NUMBER) RETURN NUMBER IS BEGIN RETURN p * g_rate; END gross;
  PROCEDURE run IS
  BEGIN
    INSERT /*+ APPEND */ INTO t x (x.a) SELECT gross(amount) FROM orders LOG ERRORS INTO err_t REJECT LIMIT UNLIMITED;
  END run;
END etl;

-- update a join | oracle | orders.amount > b
UPDATE (SELECT t.b AS old_b, o.amount AS new_b FROM t JOIN orders o ON o.id = t.a) SET old_b = new_b

-- merge with delete | oracle | orders.amount > b, orders.id > a
MERGE INTO t USING orders o ON (t.a = o.id)
WHEN MATCHED THEN UPDATE SET t.b = o.amount DELETE WHERE o.status = 'gone'
WHEN NOT MATCHED THEN INSERT (a, b) VALUES (o.id, o.amount) WHERE o.amount > 0

-- exchange partition | oracle | orders.id > a, orders.amount > b
CREATE TABLE stage COMPRESS FOR OLTP AS SELECT id AS a, amount AS b FROM orders;
ALTER TABLE t EXCHANGE PARTITION p2026 WITH TABLE stage WITHOUT VALIDATION;

-- materialized view | oracle | orders.amount > total
CREATE MATERIALIZED VIEW t BUILD IMMEDIATE REFRESH FAST ON COMMIT ENABLE QUERY REWRITE AS SELECT SUM(amount) total FROM orders

-- row trigger | oracle | orders.amount > a
CREATE OR REPLACE TRIGGER trg AFTER UPDATE OF amount ON orders FOR EACH ROW
BEGIN
  INSERT INTO t (a) VALUES (:NEW.amount - :OLD.amount);
END;

-- delimiter | mysql | customers.email > a
DELIMITER $$
CREATE DEFINER=`etl`@`%` PROCEDURE `fill`(IN p_region VARCHAR(10))
    MODIFIES SQL DATA
BEGIN
  DECLARE done INT DEFAULT FALSE;
  DECLARE v VARCHAR(100);
  DECLARE cur CURSOR FOR SELECT email FROM customers WHERE region = p_region;
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE;
  OPEN cur;
  read_loop: LOOP
    FETCH cur INTO v;
    IF done THEN LEAVE read_loop; END IF;
    INSERT IGNORE INTO t (a) VALUES (v);
  END LOOP;
  CLOSE cur;
END$$
DELIMITER ;
CALL fill('EU');

-- duplicate key | mysql | orders.id > a, orders.amount > b, orders.amount > c, orders.status > c
INSERT INTO t (a, b) SELECT o.id, o.amount FROM orders o ON DUPLICATE KEY UPDATE c = CONCAT(VALUES(b), o.status)

-- two tables in one update | mysql | orders.amount > b, orders.status > u.y
UPDATE t JOIN orders o ON o.id = t.a JOIN u ON u.x = o.id SET t.b = o.amount, u.y = o.status WHERE o.day > '2026-01-01'

-- rename table | mysql | orders.id > a, orders.amount > b, orders.day > c
CREATE TABLE t_new LIKE t;
INSERT INTO t_new SELECT id, amount, day FROM orders;
RENAME TABLE t TO t_old, t_new TO t;
DROP TABLE t_old;

-- create without as | mysql | orders.amount > amount
CREATE TABLE t (n INT AUTO_INCREMENT, PRIMARY KEY (n)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 SELECT amount FROM orders

-- user variable | mysql | orders.amount > a
SELECT MAX(amount) FROM orders INTO @top;
REPLACE INTO t SET a = @top;

-- prepared | mysql | orders.amount > a
SET @s = 'INSERT INTO t (a) SELECT amount FROM orders';
PREPARE stmt FROM @s;
EXECUTE stmt;
DEALLOCATE PREPARE stmt;

-- dumped view | mysql | orders.amount > a
CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `t` AS select `orders`.`amount` AS `a` from `orders` WITH CASCADED CHECK OPTION

-- event | mysql | orders.amount > a
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2026-01-01 02:00:00' DO INSERT INTO t (a) SELECT SUM(amount) FROM orders

-- views and cache | spark | orders.id > a, orders.amount > b, orders.day > c
SET spark.sql.sources.partitionOverwriteMode=dynamic;
CREATE OR REPLACE TEMPORARY VIEW v AS SELECT * FROM orders;
CACHE LAZY TABLE w OPTIONS ('storageLevel' 'DISK_ONLY') SELECT id, amount, day FROM v;
INSERT OVERWRITE TABLE t PARTITION (c) SELECT /*+ REPARTITION(4) */ * FROM w;
UNCACHE TABLE w;

-- global view | spark | orders.amount > a
CREATE GLOBAL TEMPORARY VIEW g AS SELECT amount FROM orders;
INSERT INTO TABLE t (a) SELECT amount FROM global_temp.g;

-- using delta | databricks | orders.amount > a
CREATE OR REPLACE TABLE t USING DELTA PARTITIONED BY (a) LOCATION 's3://b/t' TBLPROPERTIES ('x' = 'y') AS SELECT amount AS a FROM orders;
OPTIMIZE t ZORDER BY (a);

-- replace where | databricks | orders.id > a, orders.amount > b, orders.day > c
INSERT INTO t REPLACE WHERE c >= '2026-01-01' SELECT id, amount, day FROM orders

-- merge with evolution | databricks | orders.id > a, orders.amount > b
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT id AS a, amount AS b, day AS c FROM orders) s ON s.a = t.a
WHEN MATCHED THEN UPDATE SET * EXCEPT (c)
WHEN NOT MATCHED BY SOURCE THEN UPDATE SET c = NULL

-- streaming table | databricks | orders.amount > a
CREATE OR REFRESH STREAMING TABLE t (CONSTRAINT positive EXPECT (a > 0) ON VIOLATION DROP ROW) AS SELECT amount AS a FROM STREAM(orders)

-- variable | databricks | orders.amount > a
DECLARE OR REPLACE VARIABLE top DOUBLE;
SET VAR top = (SELECT max(amount) FROM orders);
INSERT INTO t (a) VALUES (top);

-- deep clone | databricks | sales.id > id, sales.jan > jan, sales.feb > feb
CREATE OR REPLACE TABLE t DEEP CLONE sales VERSION AS OF 3

-- with properties | trino | orders.id > k, orders.amount > v
CREATE TABLE IF NOT EXISTS t (k, v) COMMENT 'daily' WITH (format = 'PARQUET', partitioning = ARRAY['k']) AS SELECT id, amount FROM orders WITH DATA

-- session and insert | trino | orders.id > a, orders.amount > b, orders.day > c
SET SESSION hive.insert_existing_partitions_behavior = 'OVERWRITE';
INSERT INTO t WITH o AS (SELECT * FROM orders) SELECT id, amount, day FROM o;
ALTER TABLE t EXECUTE optimize(file_size_threshold => '128MB');

-- view | trino | orders.amount > a
CREATE OR REPLACE VIEW t SECURITY INVOKER AS SELECT amount AS a FROM orders

-- unload | athena | orders.amount > amount
UNLOAD (SELECT amount FROM orders) TO 's3://bucket/t/' WITH (format = 'PARQUET')

-- exchange | clickhouse | orders.id > a, orders.amount > b, orders.day > c
CREATE TABLE t_new ON CLUSTER main AS t ENGINE = MergeTree ORDER BY a;
INSERT INTO t_new SETTINGS max_threads = 4 SELECT id, amount, day FROM orders FINAL;
EXCHANGE TABLES t_new AND t ON CLUSTER main;

-- view to a table | clickhouse | orders.amount > b, orders.id > a
CREATE MATERIALIZED VIEW IF NOT EXISTS mv ON CLUSTER main TO t (b AggregateFunction(sum, UInt64), a UInt64)
AS SELECT sumState(amount) AS b, id AS a FROM orders GROUP BY id

-- mutation | clickhouse | t.a > b
ALTER TABLE t UPDATE b = a * 2 WHERE c IS NULL SETTINGS mutations_sync = 1

-- replace partition | clickhouse | orders.amount > a
CREATE TABLE stage ENGINE = MergeTree() PARTITION BY toYYYYMM(now()) ORDER BY tuple() AS SELECT amount AS a FROM orders;
ALTER TABLE t REPLACE PARTITION 202601 FROM stage;

-- from first | duckdb | sales.id > id, sales.jan > jan, sales.feb > feb
CREATE OR REPLACE TABLE t AS FROM sales

-- or replace by name | duckdb | orders.amount > b, orders.id > a
INSTALL httpfs; LOAD httpfs;
INSERT OR REPLACE INTO t BY NAME (SELECT amount AS b, id AS a FROM orders)

-- copy to | duckdb | orders.amount > amount
COPY (SELECT amount FROM orders) TO 'out/t.parquet' (FORMAT PARQUET)

-- variable | duckdb | orders.amount > a
SET VARIABLE top = (SELECT max(amount) FROM orders);
INSERT INTO t (a) SELECT getvariable('top');

-- merge using | duckdb | orders.id > a, orders.amount > b
MERGE INTO t USING (SELECT amount AS b, id AS a FROM orders) s USING (a) WHEN NOT MATCHED THEN INSERT BY NAME

-- bteq | teradata | orders.id > a, orders.amount > b
.LOGON host/etl;
DATABASE dw;
CREATE MULTISET VOLATILE TABLE w, NO LOG (k INTEGER, v DECIMAL(10, 2)) PRIMARY INDEX (k) ON COMMIT PRESERVE ROWS;
INS INTO w SEL id, amount FROM orders;
.IF ERRORCODE <> 0 THEN .QUIT 8
COLLECT STATISTICS ON w COLUMN (k);
DEL FROM t ALL;
INSERT INTO t (a, b) SELECT k, v FROM w;
.LOGOFF

-- update from | teradata | orders.amount > b
UPDATE x FROM t x, orders o SET b = o.amount WHERE x.a = o.id;

-- locking view | teradata | orders.amount > a
REPLACE VIEW t AS LOCKING ROW FOR ACCESS SELECT amount AS a FROM orders;

-- macro | teradata | orders.amount > a
REPLACE MACRO m (d DATE) AS (DELETE FROM t; INSERT INTO t (a) SELECT amount FROM orders WHERE day = :d;);
EXEC m (DATE '2026-01-01');

-- copy with data | teradata | sales.id > id, sales.jan > jan, sales.feb > feb
CREATE TABLE t AS sales WITH DATA AND STATISTICS;

-- several inserts | hive | orders.id > a, customers.email > b, orders.status > u.x, orders.amount > u.y
SET hive.exec.dynamic.partition.mode=nonstrict;
ADD JAR /tmp/udfs.jar;
FROM (SELECT o.id, o.status, o.amount, c.email FROM orders o JOIN customers c ON c.cid = o.cust_id) j
INSERT OVERWRITE TABLE t PARTITION (c='${hiveconf:day}') SELECT j.id, j.email
INSERT INTO TABLE u SELECT j.status, sum(j.amount) GROUP BY j.status;

-- external and partitioned | hive | orders.amount > v, orders.day > d
CREATE EXTERNAL TABLE IF NOT EXISTS w (v DOUBLE COMMENT 'value') PARTITIONED BY (d STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' STORED AS TEXTFILE LOCATION '/data/w';
INSERT OVERWRITE TABLE w PARTITION (d) SELECT amount, day FROM orders DISTRIBUTE BY day;
MSCK REPAIR TABLE w;
CREATE TABLE t STORED AS ORC AS SELECT * FROM w;

-- directory | hive | orders.amount > amount
INSERT OVERWRITE LOCAL DIRECTORY '/tmp/out' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT amount FROM orders

-- dbt incremental | bigquery | sales.id > a, sales.jan > b
declare dbt_partitions_for_replacement array<date>;
create or replace table `t__dbt_tmp` partition by a OPTIONS(expiration_timestamp=TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 12 hour))
as (select id as a, jan as b from sales);
set (dbt_partitions_for_replacement) = (select as struct array_agg(distinct date(a) IGNORE NULLS) from `t__dbt_tmp`);
merge into `t` as DBT_INTERNAL_DEST using (select * from `t__dbt_tmp`) as DBT_INTERNAL_SOURCE on FALSE
when not matched by source and date(DBT_INTERNAL_DEST.a) in unnest(dbt_partitions_for_replacement) then delete
when not matched then insert (`a`, `b`) values (`a`, `b`);
drop table if exists `t__dbt_tmp`

-- repeat and case | bigquery | orders.amount > a, sales.jan > a
DECLARE n INT64 DEFAULT 0;
REPEAT
  CASE n WHEN 0 THEN INSERT t (a) SELECT amount FROM orders;
  ELSE INSERT t (a) SELECT jan FROM sales;
  END CASE;
  SET n = n + 1;
UNTIL n > 1 END REPEAT;

-- union in parentheses | snowflake | orders.amount > v, sales.jan > v
CREATE TABLE t CLUSTER BY (v) AS (SELECT amount AS v FROM orders) UNION ALL (SELECT jan FROM sales)

-- quoted body | snowflake | orders.amount > a
CREATE PROCEDURE p() RETURNS TABLE () LANGUAGE SQL AS 'DECLARE res RESULTSET; BEGIN
  res := (INSERT INTO t (a) SELECT amount FROM orders WHERE status = ''paid''); RETURN TABLE(res); END';

-- anonymous procedure | snowflake | orders.amount > a
WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS $$ BEGIN INSERT INTO t (a) SELECT amount FROM orders; END $$ CALL p();

-- stream | snowflake | orders.amount > a
CREATE STREAM IF NOT EXISTS changes ON TABLE orders APPEND_ONLY = TRUE;
INSERT INTO t (a) SELECT amount FROM changes WHERE METADATA$ACTION = 'INSERT';

-- columns named like statements | tsql | orders.amount > a
INSERT INTO t (a)
SELECT TOP (5) WITH TIES o.amount AS [open] FROM orders o ORDER BY o.day
DELETE w FROM t w INNER JOIN orders o ON o.id = w.a
UPDATE STATISTICS t WITH FULLSCAN

-- insert output | tsql | orders.id > a, t.a > u.x
DECLARE @ids TABLE (a INT);
INSERT INTO t (a) OUTPUT inserted.a INTO @ids SELECT id FROM orders;
INSERT u (x) SELECT a FROM @ids;

-- insert from a merge | tsql | orders.amount > b, orders.id > u.x
INSERT INTO u (x) SELECT id FROM (
  MERGE t USING orders s ON t.a = s.id WHEN MATCHED THEN UPDATE SET b = s.amount OUTPUT $action AS act, s.id
) AS changes WHERE act = 'UPDATE';

-- batches and labels | tsql | orders.amount > a
SET ANSI_NULLS ON
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE name = 't') CREATE TABLE t (a INT, b INT, c INT)
SET IDENTITY_INSERT t ON
again:
INSERT t (a) SELECT amount FROM orders ORDER BY id OFFSET 0 ROWS FETCH NEXT 9 ROWS ONLY
IF @@ERROR <> 0 GOTO again
GO 2

-- update with an aliased target | tsql | orders.amount > b
UPDATE dbo.t SET b = o.amount FROM dbo.t AS x JOIN orders o ON o.id = x.a

-- atomic body | postgres | orders.amount > a
CREATE PROCEDURE p(n integer) LANGUAGE SQL BEGIN ATOMIC
  INSERT INTO t (a) SELECT amount FROM orders WHERE id = n;
END;

-- update returning | postgres | orders.amount > a
WITH done AS (UPDATE orders SET status = 'sent' WHERE status = 'new' RETURNING id, amount * 2 AS twice)
INSERT INTO t (a) SELECT twice FROM done

-- nested declare | postgres | orders.amount > a, customers.email > b
DO $x$ <<top>> DECLARE total numeric; BEGIN
  total = (SELECT sum(amount) FROM orders);
  DECLARE mail text; BEGIN
    SELECT INTO mail email FROM customers LIMIT 1;
    INSERT INTO t (a, b) VALUES (total, mail) ON CONFLICT DO NOTHING;
  END;
END top $x$

-- reused work table | postgres | orders.amount > a, sales.jan > b
CREATE TEMP TABLE w (v numeric);
INSERT INTO w SELECT amount FROM orders; INSERT INTO t (a) SELECT v FROM w;
TRUNCATE w RESTART IDENTITY;
INSERT INTO w SELECT jan FROM sales; INSERT INTO t (b) SELECT v FROM w;

-- with and insert all | oracle | sales.jan > a, sales.feb > a
INSERT ALL INTO t (a) VALUES (jan) INTO t (a) VALUES (feb) WITH s AS (SELECT * FROM sales) SELECT jan, feb FROM s

-- collection members | oracle | orders.id > a, orders.amount > b
DECLARE
  CURSOR c IS SELECT id, amount FROM orders;
  TYPE rows_t IS TABLE OF c%ROWTYPE;
  l rows_t;
BEGIN
  OPEN c;
  FETCH c BULK COLLECT INTO l LIMIT 100;
  FOR i IN 1..l.COUNT LOOP
    INSERT INTO t (a, b) VALUES (l(i).id, l(i).amount);
  END LOOP;
END;

-- row alias | mysql | orders.amount > a, orders.amount > b
INSERT INTO t (a) SELECT * FROM (SELECT amount FROM orders) AS src ON DUPLICATE KEY UPDATE b = src.amount

-- row trigger | mysql | orders.amount > a
CREATE TRIGGER trg AFTER INSERT ON orders FOR EACH ROW INSERT INTO t SET a = NEW.amount

-- temporary with a clause | hive | orders.amount > a
CREATE TEMPORARY TABLE w STORED AS PARQUET AS WITH o AS (SELECT amount FROM orders) SELECT * FROM o;
WITH x AS (SELECT amount FROM w) INSERT OVERWRITE TABLE t PARTITION (b = 1, c = 2) IF NOT EXISTS SELECT amount FROM x;

-- replace table | spark | orders.amount > a
REPLACE TABLE t USING iceberg PARTITIONED BY (days(a)) AS SELECT amount AS a FROM orders

-- upsert | teradata | orders.amount > b, orders.amount > c
UPDATE t FROM orders o SET b = o.amount WHERE t.a = o.id ELSE INSERT INTO t (c) SELECT amount FROM orders;

-- refreshable view | clickhouse | orders.amount > b
CREATE MATERIALIZED VIEW mv REFRESH EVERY 1 HOUR APPEND TO t AS SELECT amount AS b FROM orders SETTINGS max_threads = 1

-- hash table | redshift | orders.amount > a
SELECT amount INTO #w FROM orders; INSERT INTO t (a) SELECT amount FROM #w;
