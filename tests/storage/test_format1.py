"""A study of format 1 keeps its items and names where today's reader would choose others."""

import json

import msgspec

from evalcore.reading.load import read_study
from evalcore.reading.recipe import Blob
from evalcore.storage import format1
from tests.reading.files import held
from tests.reading.test_exports import studio_task
from tests.reading.test_forms import as_workbook


def opened(name, data):
    blob = Blob.of(data)
    files = [{"name": name, "member": name, "sha256": blob.digest}]
    manifest = {"format": 1, "written_by": "", "files": files, "reading": {}, "choices": {}}
    return read_study(format1.migrated(msgspec.convert(manifest, format1.Manifest), [blob]))


def test_label_studio_keeps_its_task_ids_and_its_models_names():
    tasks = [studio_task(n, {"id": 3 - n}, (7, [(label, {})], {})) for n, label in ((1, "up"), (2, "down"))]
    tasks[0]["predictions"] = [{"model_version": "v1", "result": tasks[0]["annotations"][0]["result"]}]
    assert held(opened("f.json", json.dumps(tasks).encode())) == {
        "model v1": {"1": "up"},
        "7": {"1": "up", "2": "down"},
    }


def test_a_workbook_keeps_its_one_sheet():
    sheets = {who: [["id", "label"], ["x", "a"], ["y", label]] for who, label in (("p", "b"), ("q", "a"))}
    assert held(opened("f.xlsx", as_workbook(**sheets))) == {"f": {"x": "a", "y": "b"}}
