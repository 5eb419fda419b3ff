import pytest

from evalcore import InputError, Study
from evalcore.reading.build.tagsets import apply_map, read_map
from tests.tagging.files import study_of

GOLD = "It/PRON is/AUX $/SYM 5/NUM ,/PUNCT ok/INTJ"
PENN = "It/PRP is/VBZ $/SYM 5/CD ,/, ok/UH"


def tags(study, model="tagger"):
    return study.space.spell(study.repeats_of(model)[0].codes).tolist()


@pytest.mark.parametrize(
    "text",
    [
        'NN,NOUN\n",",PUNCT\n#,SYM',
        "from,to\r\nNN,NOUN\r\n,,PUNCT\r\n#,SYM\r\n",
        "# Penn to universal, in part, only\nNN\tNOUN\n,\tPUNCT\n#\tSYM",
        "NN NOUN\n, PUNCT\n\n# SYM",
        "upos;penn\nNOUN;NN\nPUNCT;,\nSYM;#",
        '{"NN": "NOUN", ",": "PUNCT", "#": "SYM"}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_forms_of_a_mapping_file(text, encoding):
    assert read_map("map", text.encode(encoding)) == (("NN", "NOUN"), (",", "PUNCT"), ("#", "SYM"))


@pytest.mark.parametrize(
    ("text", "message"), [("", "no tags"), ("A,X\nA,Y", "both 'X' and 'Y'"), ("A,X\nB,Y,Z", "Line 2"), ("{a}", "JSON")]
)
def test_bad_mapping_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_map("map", text.encode())


def test_penn_tags_are_mapped_and_leave_the_labels():
    study = study_of(GOLD, PENN, mapping="penn-upos")
    assert tags(study) == study.space.spell(study.gold).tolist()
    assert study.labels == ("AUX", "INTJ", "NUM", "PRON", "PUNCT", "SYM")
    assert study.predictions[0].original_tags.at().tolist() == ["PRP", "VBZ", "SYM", "CD", ",", "UH"]


def test_a_few_shared_tags_do_not_hide_another_tagset():
    assert any(note.level == "warning" and "penn-upos" in note.text for note in study_of(GOLD, PENN).notes)


def test_other_entity_types_are_noticed_among_the_os():
    gold = "Ann/B-PER " + "and/O " * 30
    assert any("another tagset" in note.text for note in study_of(gold, gold.replace("PER", "person")).notes)


def test_a_universal_tag_that_gold_happens_to_lack_is_no_other_tagset():
    assert not any("tagset" in note.text for note in study_of("a/DET cat/NOUN", "a/DET cat/VERB").notes)


def test_a_map_for_one_model_spares_another_in_golds_tagset():
    study = study_of(GOLD, PENN, universal=GOLD, mapping=(("SYM", "PUNCT"), ("PRP", "PRON")))
    assert tags(study)[:3] == ["PRON", "VBZ", "PUNCT"]
    assert tags(study, "universal") == study.space.spell(study.gold).tolist()


def test_a_mapping_reaches_unpaired_and_projected_tokens():
    study = study_of("e-mail/NOUN works/VERB", "e/NN -/HYPH mail/NN works/VBZ", mapping="penn-upos")
    own = study.predictions[0].tokens
    assert study.space.spell(own.label).tolist() == ["NOUN", "PUNCT", "NOUN", "VERB"]
    assert study.space.spell(own.projected).tolist() == ["NOUN", "VERB"]


def test_items_without_tokens_are_mapped_too():
    study = apply_map(Study.from_labels(gold=["neg", "pos"], models={"tagger": [0, 1]}), (("0.0", "NEG"), ("1", "pos")))
    assert (study.labels, tags(study)) == (("neg", "pos"), ["neg", "pos"])


def test_a_learned_mapping_never_sees_the_answer_that_it_maps():
    gold, model = ["a", "b"] * 10 + ["a"], ["x", "y"] * 10 + ["once"]
    study = apply_map(Study.from_labels(gold=gold, models={"tagger": model}), "learned")
    assert tags(study) == [*gold[:-1], "once"]
    assert any("learned from this data" in note.text for note in study.notes)


def test_a_mapping_that_changes_nothing_says_so():
    assert any("changed no tag" in note.text for note in study_of(PENN, PENN, mapping="penn-upos").notes)
