"""Operations through the webhook and GraphQL."""

from graph_lineage.facets import FieldOperations
from graph_lineage.graph.maintenance import contents, write_locked
from graph_lineage.model.names import DatasetName, content_id
from graph_lineage.openlineage.operations import read_operations
from tests.support.employees import employee_steps, load, second
from tests.support.events import dataset, field_ref, source, window, write

ID = field_ref((("ns", "Employee"), "ID"))
EDGES = """query($field: FieldRef!, $window: Window) { fieldLineage(field: $field, window: $window) { edges {
  source { name dataset { name } } target { name } direct masking approximate operations { name inputs outputs }
} } }"""
SLICES = """query($field: FieldRef!, $direction: Direction! = BACKWARD, $window: Window) {
  fieldOperations(field: $field, direction: $direction, window: $window) {
    direction jobs { name } runs { id }
    operations { name type description stage inputs origins outputs dataset { name } }
} }"""


def edges(server, field, **arguments):
    found = server.query(EDGES, field=field, **arguments)["fieldLineage"]["edges"]
    return {f"{edge['source']['dataset']['name']}.{edge['source']['name']}": edge for edge in found}


def slices(server, field, **arguments):
    return server.query(SLICES, field=field, **arguments)["fieldOperations"]


def names(holder):
    return [operation["name"] for operation in holder["operations"]]


def runs(holder):
    return [run["id"] for run in holder["runs"]]


def test_operations_join_the_graph_and_are_sliced_by_field(server):
    badge = write("print", "badge", {"code": source((("ns", "Employee"), "ID"), "TRANSFORMATION", description="hex")})
    another_way = employee_steps(description="Hash the parts")
    server.send([load(), load("r2", 2500, employee_steps(hr_path="/new")), load("r3", 3500, another_way), badge])

    found = edges(server, field_ref("badge.code"))
    assert set(found) == {"Employee.ID", "Person.body", "HR.body"}
    assert found["Employee.ID"]["operations"] == [{"name": "TRANSFORMATION", "inputs": ["ID"], "outputs": ["code"]}]
    assert found["HR.body"]["operations"] == [
        {"name": "hRead", "inputs": [], "outputs": ["body"]},
        {"name": "hParse", "inputs": ["body"], "outputs": ["Employee_Name", "Dept_Name"]},
        {"name": "genId", "inputs": ["SSN", "Employee_Name", "Dept_Name"], "outputs": ["ID"]},
        {"name": "write", "inputs": ["ID"], "outputs": []},
    ]
    assert edges(server, ID, window=window(second(0), second(1500))) == {}

    assert [runs(it) for it in slices(server, ID)] == [["r3"]]
    newer, older = slices(server, ID, window={})
    assert (runs(newer), runs(older), older["jobs"]) == (["r3"], ["r2", "r1"], [{"name": "hr.load"}])
    assert names(older) == ["pRead", "pParse", "hRead", "hParse", "genId", "write"]
    assert older["operations"][4]["origins"] == ["pParse", "hParse", "hParse"]
    assert (older["operations"][0]["dataset"], older["operations"][0]["stage"]) == ({"name": "Person"}, "people")
    assert "Salary" not in str(older) and "Start_Date" not in str(older)

    made, used = slices(server, ID, direction="BOTH")
    assert (made["direction"], used["direction"]) == ("BACKWARD", "FORWARD")
    assert names(used) == ["read Employee", "TRANSFORMATION", "write badge"]
    assert used["operations"][1]["description"] == "hex"


def test_a_repeated_set_is_stored_once(embedded_server):
    embedded_server.send(load(f"r{n}", 1500 + n, employee_steps(hr_path=f"/in/{n}")) for n in range(20))
    with write_locked(embedded_server.service.engine) as execute:
        items = list(contents(execute))
    assert sum(item.kind == "Mapping" for item in items) == 1
    content = read_operations(employee_steps(), "ns", DatasetName).content
    assert sum(item.kind == "HAS_FACET" and item.end == content_id(content) for item in items) == 1


def test_a_faulty_set_is_named_and_the_other_lineage_is_kept(embedded_server):
    steps = employee_steps()
    steps["operations"][1]["inputs"].append({"origin": "genId", "name": "ID"})
    embedded_server.send(load(steps=steps, outputs=[dataset("out", {"a": "in.a"})]))
    [problem] = embedded_server.query('{ run(id: "r1") { problems } }')["run"]["problems"]
    assert "cycle: 'genId' -> 'pParse' -> 'genId'" in problem
    assert set(edges(embedded_server, field_ref("out.a"))) == {"in.a"}


def test_generated_dropped_and_filtering_fields(embedded_server):
    steps = FieldOperations()
    row = steps.read("read", "in", ["name", "age", "note"], description="From postgres://me:hunter2@db/people")
    steps.transform("forget", [row["note"]], [])
    steps.select_rows("adults", [row["age"]])
    hashed = steps.transform("hash", [row["name"]], ["name"], masking=True, approximate=True)
    steps.write("write", "out", [hashed["name"], steps.transform("uuid", [], ["id"])["id"]])
    embedded_server.send(load(steps=steps.facet()))

    found = edges(embedded_server, field_ref((("ns", "out"), "NAME")))
    assert (names(found["in.age"]), found["in.age"]["direct"]) == (["read", "adults", "write"], False)
    assert names(found["in.name"]) == ["read", "hash", "write"]
    assert found["in.name"]["masking"] and found["in.name"]["approximate"]
    [generated] = slices(embedded_server, field_ref((("ns", "out"), "id")))
    assert set(names(generated)) == {"uuid", "read", "adults", "write"}
    [dropped] = slices(embedded_server, field_ref((("ns", "in"), "note")), direction="FORWARD")
    assert names(dropped) == ["read", "forget"]
    assert "hunter2" not in str(dropped)
    [error] = embedded_server.errors(SLICES, field=field_ref((("ns", "in"), "nam")))
    assert error["extensions"]["code"] == "NOT_FOUND"


def test_a_field_is_found_under_any_name_of_its_dataset(embedded_server):
    embedded_server.send(load(outputs=[dataset(("ns", "Employee"), symlinks=[("hive", "staff")])]))
    [found] = slices(embedded_server, field_ref((("hive", "staff"), "id")))
    assert names(found)[-2:] == ["genId", "write"]


def test_the_demo_has_a_recipe(demo_server):
    contact = field_ref((("postgres://warehouse:5432", "dwh.wholesale.cafe_orders"), "contact"))
    [found] = slices(demo_server, contact)
    recipe = [it["description"] for it in found["operations"] if it["stage"] == "clean"]
    assert recipe[0] == "parse-as-csv :body ',' false"
    assert "hash :contact 'SHA-256' true" in recipe
    assert len(runs(found)) == 7


def test_slices_and_their_jobs_are_latest_first_and_then_by_name(embedded_server):
    embedded_server.send([write(job, "out", {"x": "in.x"}) for job in "dbca"])
    embedded_server.send([write(job, job, {"x": "in.x"}, at=at) for job, at in [("g", 0), ("z", 1), ("f", 0)]])
    found = slices(embedded_server, field_ref("in.x"), direction="FORWARD")
    assert ["".join(job["name"] for job in it["jobs"]) for it in found] == ["z", "abcd", "f", "g"]
