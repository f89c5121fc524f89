-- Five views show a protected value to a role that may not read it. Two more look alike and show none.
CREATE ROLE researcher;
CREATE ROLE reception;
CREATE ROLE doctor;
CREATE ROLE intern IN ROLE researcher;
CREATE SCHEMA records;
CREATE SCHEMA reports;
GRANT USAGE ON SCHEMA records, reports TO PUBLIC;

CREATE TABLE records.patients (patient_id int PRIMARY KEY, ward text, phone text, diagnosis text);
CREATE TABLE records.visits (visit_id int, patient_id int, minutes int);
GRANT SELECT ON records.patients TO doctor;
GRANT SELECT (patient_id, ward) ON records.patients TO researcher;

CREATE VIEW reports.reminders AS SELECT ward, btrim(phone) AS dial FROM records.patients;
CREATE VIEW reports.first_diagnosis AS SELECT patient_id, min(diagnosis) AS diagnosis FROM records.patients GROUP BY 1;
CREATE MATERIALIZED VIEW reports.ward_phones AS SELECT ward, string_agg(phone, ';') AS phones FROM records.patients GROUP BY 1;
CREATE VIEW reports.waiting_room AS SELECT visit_id, diagnosis FROM records.visits JOIN records.patients USING (patient_id);
CREATE VIEW reports.open_data AS SELECT row_to_json(p) AS patient FROM (SELECT ward, diagnosis FROM records.patients) p;

CREATE VIEW reports.pseudonyms AS SELECT patient_id, md5(phone) AS phone FROM records.patients;
CREATE VIEW reports.workload AS
  SELECT ward, sum(minutes) AS minutes, count(diagnosis) AS diagnosed
  FROM records.visits JOIN records.patients USING (patient_id) GROUP BY ward;

GRANT SELECT ON reports.reminders, reports.first_diagnosis, reports.ward_phones, reports.pseudonyms, reports.workload
  TO researcher;
GRANT SELECT ON reports.waiting_room TO reception;
GRANT SELECT ON reports.open_data TO PUBLIC;
