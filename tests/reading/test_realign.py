import random

import pytest
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2, IOBES

import evalcore
from evalcore.analysis.common.alignment import alignment_summary
from evalcore.analysis.common.scored import scored_items
from evalcore.reading.load import read_study
from evalcore.reading.recipe import Recipe
from tests.helpers import settings, upload
from tests.tagging.files import study_of, token_file

SENTENCES = [
    "The/DET build/NOUN fails/VERB on/ADP Linux/PROPN",
    "Thanks/NOUN !/PUNCT",
    "Calling/VERB foo.bar()/NOUN crashes/VERB it/PRON",
    "Thanks/NOUN !/PUNCT",
    "Nobody/PRON can/AUX log/VERB in/ADP",
]
GOLD = " | ".join(SENTENCES)


def scores(study, **options):
    return evalcore.score_models(study, **options).to_dict()["models"]["tagger"]


def test_unpaired_tokens_cost_recall_and_precision_unless_projected():
    study = study_of("e-mail/NOUN works/VERB", "e/NOUN -/PUNCT mail/NOUN works/VERB")
    found = scores(study)
    assert (found["micro"]["precision"]["value"], found["micro"]["recall"]["value"]) == (0.25, 0.5)
    assert (found["missed"], found["spurious"]) == ([1, 0, 0], [2, 1, 0])
    assert scores(study, project=True)["accuracy"]["value"] == 1


def test_equal_tokens_have_an_alignment_too():
    expected = {"gold_tokens": 2, "model_tokens": 2, "aligned": 2, "f1": 1.0, "aligned_accuracy": 0.5}
    assert (
        alignment_summary(scored_items(study_of("a/DET cat/NOUN", "a/DET cat/VERB"), settings()), "tagger") == expected
    )


def test_another_text_is_refused():
    with pytest.raises(evalcore.InputError, match=r"another text.*Zwölf"):
        study_of(GOLD, "Zwölf/NUM Boxkämpfer/NOUN jagen/VERB Viktor/PROPN")


def test_a_missing_sentence_is_left_out_with_a_warning():
    study = study_of(GOLD, " | ".join(SENTENCES[:2] + SENTENCES[3:]))
    assert (scores(study)["alignment"]["gold_tokens"], scores(study)["accuracy"]["value"]) == (13, 1)
    assert any(note.level == "warning" and "lacks 1 sentence (4 tokens)" in note.text for note in study.notes)


def test_a_dropped_word_is_wrong():
    assert scores(study_of(GOLD, GOLD.replace("on/ADP ", "")))["accuracy"]["value"] == pytest.approx(16 / 17)


def test_files_of_different_sentences_stack_as_folds():
    folds = {"fold1.tsv": [4, 1], "fold2.tsv": [2, 3, 0]}
    files = [upload(name, token_file(" | ".join(SENTENCES[at] for at in own))) for name, own in folds.items()]
    study = read_study(Recipe((upload("gold.tsv", token_file(GOLD)), *files)))
    scored = scored_items(study, settings())
    (source,) = scored.study.predictions
    assert (source.codes == scored.gold).all()
    assert source.folds.codes[[0, 7, 13]].tolist() == [1, 1, 0]


def test_annotators_are_compared_on_the_tokens_that_they_share():
    one, other = "the/DET e-mail/NOUN works/VERB now/ADV", "the/DET e/X -/X mail/X works/NOUN now/ADV"
    files = [upload(name, token_file(text), zone="annotator") for name, text in (("a.tsv", one), ("b.tsv", other))]
    found = evalcore.measure_agreement(read_study(Recipe(tuple(files)))).to_dict()
    assert (found["items"], found["coefficients"]["observed"]["value"]) == (3, pytest.approx(2 / 3))
    assert any("3 of its 6 pair" in note["text"] for note in found["notes"])


@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", IOB2), ("BIES", IOBES)])
@pytest.mark.parametrize("mode", ["lenient", "strict"])
def test_entity_f1_equals_seqevals(prefixes, scheme, mode):
    rng = random.Random(0)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("LOC", "PER"))]
    gold = [rng.choices(tags, k=rng.randint(1, 12)) for _ in range(80)]
    model = [[tag if rng.random() < 0.8 else rng.choice(tags) for tag in sentence] for sentence in gold]
    texts = (
        " | ".join(" ".join(f"word{at}/{tag}" for at, tag in enumerate(one)) for one in side) for side in (gold, model)
    )
    found = scores(study_of(*texts), entities=mode)["entities"]
    options = {"mode": "strict", "scheme": scheme} if mode == "strict" else {}
    for average in ("micro", "macro"):
        assert found[average]["f1"]["value"] == pytest.approx(f1_score(gold, model, average=average, **options))


def test_bio_and_bioes_entities_match_over_other_tokens():
    study = study_of("in/O New/B-LOC York-based/I-LOC", "in/O New/B-LOC York/I-LOC -/I-LOC based/E-LOC")
    assert scores(study, entities="strict")["entities"]["micro"]["f1"]["value"] == 1
