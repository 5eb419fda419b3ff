import pytest

from evalcore import compare_models
from evalcore.report.compare.overview import headline
from tests.helpers import open_page, open_tab, page_text, upload

TABS = "compare sections"
TWO_MODELS = "id,gold,model_a,model_b\n" + "".join(
    f"{at},{row}\n" for at, row in enumerate(["x,x,y"] * 30 + ["y,x,y"] * 2 + ["x,y,y"] * 3 + ["y,y,y"] * 45)
)


def frame_with(app, column):
    return next(table.value for table in app.dataframe if column in table.value.columns)


def test_two_models_show_their_difference_its_items_and_suspect_gold():
    app = open_page("compare", upload("f.csv", TWO_MODELS), metric="accuracy")
    assert "'model_a' is better by accuracy: 0.938, 35.0 points ahead of 'model_b'" in page_text(app)
    assert "'model_a' leads under all 4 choices" in page_text(app)
    assert frame_with(open_tab(app, TABS, "Differences"), "Verdict")["Difference"][0] == pytest.approx(0.35)
    assert "'model_a' alone is right on 30 items, 'model_b' alone on 2." in page_text(
        open_tab(app, TABS, "Where they differ")
    )
    assert len(frame_with(app, "item")) == 30
    assert "add the labels of two or more annotators" in page_text(open_tab(app, TABS, "Against people"))
    assert "On 3 items (3.8%), both models agree" in page_text(open_tab(app, TABS, "Suspect gold"))
    assert list(frame_with(app, "item")["item"]) == ["32", "33", "34"]


def test_one_model_is_set_beside_people_and_the_margin_changes_the_answer():
    rows = ["x,x,x,x", "y,y,y,y"] * 80 + ["x,x,x,y", "y,y,y,x"] * 15 + ["x,x,y,x"] * 10
    app = open_page("compare", upload("f.csv", "annotator_1,annotator_2,annotator_3,model_m\n" + "\n".join(rows)))
    assert "'model_m' could not replace an annotator within a margin of 5 points" in page_text(app)
    assert "83.3% of the time, against 96.7%" in page_text(app)
    app.slider(key="choice margin").set_value(0.25).run()
    assert "'model_m' could replace an annotator, within a margin of 25 points" in page_text(app)
    assert "needs two or more models" in page_text(open_tab(app, TABS, "Suspect gold"))


def test_the_first_sample_shows_the_result_of_the_package_in_every_view():
    app = open_page("compare", sample="tickets")
    result = compare_models(app.session_state["workspace"].study())
    assert headline(result) in page_text(app)
    app.session_state["compare by"] = "slice"
    assert frame_with(open_tab(app, TABS, "Where they differ"), "Slice")["Items"].sum() == result.items
    app.session_state["compare question"] = "classes"
    assert frame_with(open_tab(app, TABS, "Against people"), "Reading")["Items"].sum() == result.items
    app.session_state["compare question"] = "disputes"
    assert "where the annotators are unanimous" in page_text(open_tab(app, TABS, "Against people"))
